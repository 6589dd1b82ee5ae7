import { Module } from '@nestjs/common';
import { AnkiModule } from '@/anki/anki.module';
import { Selector } from './selector';

@Module({ imports: [AnkiModule], providers: [Selector], exports: [Selector] })
export class SelectionModule {}
