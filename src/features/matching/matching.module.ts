import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { DocumentsModule } from '@/features/documents/documents.module';
import { ModelStore } from './model-store';
import { NoteIndex } from './note-index';
import { NoteMatching } from './note-matching';
import { SimilarNotes } from './similar-notes';
import { VectorMaker } from './vector-maker';

@Module({
  imports: [ChangesModule, DocumentsModule],
  providers: [NoteMatching, SimilarNotes, NoteIndex, ModelStore, VectorMaker],
  exports: [NoteMatching, SimilarNotes],
})
export class MatchingModule {}
