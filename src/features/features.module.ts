import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { registerKinds } from '@/changes/kinds';
import { AuditModule } from '@/features/audit/audit.module';
import { CARDS_KINDS, CardsModule } from '@/features/cards/cards.module';
import { DECK_OPTIONS_KINDS, DeckOptionsModule } from '@/features/deck-options/deck-options.module';
import { DECKS_KINDS, DecksModule } from '@/features/decks/decks.module';
import { DocumentsModule } from '@/features/documents/documents.module';
import { FilesModule } from '@/features/files/files.module';
import { MatchingModule } from '@/features/matching/matching.module';
import { MEDIA_KINDS, MediaModule } from '@/features/media/media.module';
import { MergingModule } from '@/features/merging/merging.module';
import { NOTE_TYPES_KINDS, NoteTypesModule } from '@/features/note-types/note-types.module';
import { NOTES_KINDS, NotesModule } from '@/features/notes/notes.module';
import { OcclusionModule } from '@/features/occlusion/occlusion.module';
import { PicturesModule } from '@/features/pictures/pictures.module';
import { PlanningModule } from '@/features/planning/planning.module';
import { SelectionModule } from '@/features/selection/selection.module';
import { StatsModule } from '@/features/stats/stats.module';
import { STUDY_KINDS, StudyModule } from '@/features/study/study.module';
import { SYNC_KINDS, SyncModule } from '@/features/sync/sync.module';
import { TAGS_KINDS, TagsModule } from '@/features/tags/tags.module';
import { TRANSFER_KINDS, TransferModule } from '@/features/transfer/transfer.module';
import { VocabularyModule } from '@/features/vocabulary/vocabulary.module';
import { WindowModule } from '@/features/window/window.module';

const KINDS = {
  ...CARDS_KINDS,
  ...DECKS_KINDS,
  ...DECK_OPTIONS_KINDS,
  ...MEDIA_KINDS,
  ...NOTES_KINDS,
  ...NOTE_TYPES_KINDS,
  ...STUDY_KINDS,
  ...SYNC_KINDS,
  ...TAGS_KINDS,
  ...TRANSFER_KINDS,
};

type FeatureKinds = typeof KINDS;

declare module '@/changes/change' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface Kinds extends FeatureKinds {}
}

registerKinds(KINDS);

const MODULES = [
  ...[CardsModule, DecksModule, DeckOptionsModule, FilesModule, MediaModule, NotesModule],
  ...[NoteTypesModule, SelectionModule, StatsModule, StudyModule, SyncModule, TagsModule],
  ...[TransferModule, WindowModule, DocumentsModule, MatchingModule, PicturesModule],
  ...[VocabularyModule, OcclusionModule, MergingModule, AuditModule, PlanningModule],
  ChangesModule,
];

/** What the features offer to the tools. */
@Module({ imports: MODULES, exports: MODULES })
export class FeaturesModule {}
