import { Module } from '@nestjs/common';
import { AnkiModule } from '@/anki/anki.module';
import { History } from './history';
import { Journal } from './journal';
import { ShownTexts } from './shown-texts';
import { WriteRunner } from './write-runner';

/** Every feature imports this, and gets Anki's ports with it. */
@Module({
  imports: [AnkiModule],
  providers: [WriteRunner, Journal, History, ShownTexts],
  exports: [AnkiModule, WriteRunner, History, ShownTexts],
})
export class ChangesModule {}
