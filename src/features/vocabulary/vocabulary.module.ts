import { Module } from '@nestjs/common';
import { AnkiModule } from '@/anki/anki.module';
import { DocumentsModule } from '@/features/documents/documents.module';
import { FilesModule } from '@/features/files/files.module';
import { KnownWords } from './known-words';
import { SourceText } from './source-text';
import { VocabularyNotes } from './vocabulary-notes';

@Module({
  imports: [AnkiModule, DocumentsModule, FilesModule],
  providers: [KnownWords, SourceText, VocabularyNotes],
  exports: [KnownWords],
})
export class VocabularyModule {}
