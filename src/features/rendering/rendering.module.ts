import { Module } from '@nestjs/common';
import { AnkiModule } from '@/anki/anki.module';
import { CardReader } from './card-reader';

@Module({ imports: [AnkiModule], providers: [CardReader], exports: [CardReader] })
export class RenderingModule {}
