import { Module } from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { AutoBackend } from './auto-backend';
import { Backend } from './backend';
import { Capabilities } from './capabilities';
import { AnkiClient } from './client';
import { DesktopBackend } from './desktop-backend';
import { EngineBackend } from './engine/engine-backend';
import { MediaFolder } from './media-folder';

function createBackend(config: Config): Backend {
  switch (config.backend) {
    case 'desktop':
      return new DesktopBackend(config);
    case 'embedded':
      return new EngineBackend(config);
    case 'auto':
      return new AutoBackend(new DesktopBackend(config), new EngineBackend(config));
  }
}

@Module({
  providers: [
    { provide: Backend, useFactory: createBackend, inject: [CONFIG] },
    AnkiClient,
    Capabilities,
    MediaFolder,
  ],
  exports: [Backend, AnkiClient, Capabilities, MediaFolder],
})
export class AnkiModule {}
