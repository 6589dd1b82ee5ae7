import { Module } from '@nestjs/common';
import { AnkiModule } from '@/anki/anki.module';
import { CardEditing } from './cards/card-editing';
import { CardMemory } from './cards/card-memory';
import { CardRanker } from './cards/card-ranker';
import { CardReader } from './cards/card-reader';
import { CardRecords } from './cards/card-records';
import { CardSearch } from './cards/card-search';
import { DueDates } from './cards/due-dates';
import { QueueOrder } from './cards/queue-order';
import { Scheduling } from './cards/scheduling';
import { DeckEditing } from './decks/deck-editing';
import { DeckOptions } from './decks/deck-options';
import { DeckReader } from './decks/deck-reader';
import { DeckSettings } from './decks/deck-settings';
import { Decks } from './decks/decks';
import { FilteredDecks } from './decks/filtered-decks';
import { History } from './history/history';
import { Journal } from './history/journal';
import { REVERSALS } from './history/reversals/reversals';
import { MediaEditing } from './media/media-editing';
import { MediaIntake } from './media/media-intake';
import { MediaPlanner } from './media/media-planner';
import { MediaReader } from './media/media-reader';
import { FieldContents } from './note-types/field-contents';
import { FieldEditing } from './note-types/field-editing';
import { NoteTypeEditing } from './note-types/note-type-editing';
import { NoteTypeLooks } from './note-types/note-type-looks';
import { NoteTypeReader } from './note-types/note-type-reader';
import { AdditionPlanner } from './notes/addition-planner';
import { ClozeSupport } from './notes/cloze-support';
import { DuplicateSearch } from './notes/duplicate-search';
import { Duplicates } from './notes/duplicates';
import { NoteAdding } from './notes/note-adding';
import { NoteDeleting } from './notes/note-deleting';
import { NoteEditing } from './notes/note-editing';
import { NoteReader } from './notes/note-reader';
import { NoteReplacing } from './notes/note-replacing';
import { NoteSearch } from './notes/note-search';
import { Snapshots } from './notes/snapshots';
import { Twins } from './notes/twins';
import { TypeChanging } from './notes/type-changing';
import { UserFiles } from './outside/user-files';
import { CollectionFile } from './packages/collection-file';
import { StoredNotes } from './packages/stored-notes';
import { Selector } from './selector';
import { ShownTexts } from './shown-texts';
import { CardStats } from './stats/card-stats';
import { ReadReviews } from './stats/classic/read-reviews';
import { SearchedCards } from './stats/classic/searched-cards';
import { ReviewStats } from './stats/review-stats';
import { StudyHistory } from './stats/study-history';
import { StudyReport } from './stats/study-report';
import { Tallies } from './stats/tallies';
import { WeakTags } from './stats/weak-tags';
import { Status } from './status';
import { Calendar } from './study/calendar';
import { CardViewer } from './study/card-viewer';
import { ClassicQueue } from './study/classic/classic-queue';
import { DueReviews } from './study/classic/due-reviews';
import { StaleReviewer } from './study/classic/stale-reviewer';
import { Queues } from './study/queues';
import { Quiz } from './study/quiz';
import { Ratings } from './study/ratings';
import { ShownCards } from './study/shown-cards';
import { ViewedCards } from './study/viewed-cards';
import { AutoSync } from './sync/auto-sync';
import { SyncAccounts } from './sync/sync-accounts';
import { Syncing } from './sync/syncing';
import { TagReader } from './tags/tag-reader';
import { Tagging } from './tags/tagging';
import { CsvExport } from './transfer/csv-export';
import { ImportPlanner } from './transfer/import-planner';
import { NoteExport } from './transfer/note-export';
import { NoteGuids } from './transfer/note-guids';
import { NoteImport } from './transfer/note-import';
import { PackageImporting } from './transfer/package-importing';
import { RowDrafts } from './transfer/row-drafts';
import { RowMatcher } from './transfer/row-matcher';
import { TextImporting } from './transfer/text-importing';
import { WriteRoad } from './write/write-road';
import { WRITERS } from './write/writers/writers';

const PROVIDERS = [
  ...[Decks, DeckReader, DeckEditing, DeckOptions, DeckSettings, FilteredDecks],
  ...[
    NoteReader,
    NoteSearch,
    NoteAdding,
    NoteEditing,
    AdditionPlanner,
    ClozeSupport,
    Duplicates,
    Twins,
  ],
  ...[NoteDeleting, NoteReplacing, DuplicateSearch, TypeChanging, Snapshots],
  ...[
    NoteImport,
    TextImporting,
    PackageImporting,
    NoteExport,
    CsvExport,
    CollectionFile,
    StoredNotes,
  ],
  ...[ImportPlanner, RowDrafts, RowMatcher, NoteGuids],
  ...[NoteTypeReader, NoteTypeLooks, NoteTypeEditing, FieldEditing, FieldContents],
  ...[CardReader, CardSearch, CardRanker, CardRecords, CardMemory, DueDates],
  ...[CardEditing, Scheduling, QueueOrder],
  ...[TagReader, Tagging],
  ...[MediaReader, MediaEditing, MediaIntake, MediaPlanner, UserFiles],
  ...[Quiz, Calendar, CardViewer, ClassicQueue, DueReviews, Queues, Ratings],
  ...[CardStats, ReviewStats, StudyReport, WeakTags, Tallies, SearchedCards, ReadReviews],
  ...[ShownCards, StaleReviewer, ViewedCards, StudyHistory],
  ...[Status, Syncing, SyncAccounts, AutoSync],
  ...[Selector, ShownTexts, WriteRoad, Journal, History],
  ...WRITERS,
  ...REVERSALS,
];

@Module({ imports: [AnkiModule], providers: PROVIDERS, exports: [AnkiModule, ...PROVIDERS] })
export class CollectionModule {}
