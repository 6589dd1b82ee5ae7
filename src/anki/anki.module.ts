import { Module } from '@nestjs/common';
import { type Config, CONFIG } from '@/config/config';
import { AutoBackend } from './backends/auto-backend';
import { DesktopBackend } from './backends/desktop-backend';
import { EngineBackend } from './backends/engine-backend';
import { Backend } from './client/backend';
import { Capabilities } from './client/capabilities';
import { AnkiClient } from './client/client';
import { CollectionFile } from './packages/collection-file';
import { PORT_PROVIDERS, PortChoice } from './port-choice';
import { Abilities } from './ports/abilities';
import { MediaPort } from './ports/media';
import { MediaFolder } from './ports/media-folder';
import { SyncPort } from './ports/sync';
import { SyncAccounts } from './ports/sync-accounts';
import { Status } from './status';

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

const EXPORTED = [
  { provide: Backend, useFactory: createBackend, inject: [CONFIG] },
  ...[
    AnkiClient,
    Capabilities,
    Abilities,
    CollectionFile,
    MediaPort,
    SyncPort,
    SyncAccounts,
    PortChoice,
    Status,
  ],
  ...PORT_PROVIDERS,
];

@Module({ providers: [...EXPORTED, MediaFolder], exports: EXPORTED })
export class AnkiModule {}
