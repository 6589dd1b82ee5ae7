import type { Synced } from '@/anki/actions/sync';
import type { CardInfo, NoteType, Review } from '@/anki/replies';
import type { Conflict } from '@/core/job';
import type { Deck } from '../decks/deck-tree';
import type { MediaContent } from '../media/spool';
import type * as Cards from './changes/cards';
import type * as Decks from './changes/decks';
import type * as NoteTypes from './changes/note-types';
import type * as Notes from './changes/notes';

// A change is plain data: one thing, before and after. `null` means that it does not exist.
// The journal stores changes as they are, so an old kind can only gain optional keys within one journal format.

export type * from './changes/cards';
export type * from './changes/decks';
export type * from './changes/note-types';
export type * from './changes/notes';

export interface MediaChange {
  kind: 'media';
  name: string;
  before: MediaContent | null;
  after: MediaContent | null;
}

/** What it changes is not known to us. */
export interface Sync {
  kind: 'sync';
}

export type Change =
  | Notes.NoteAddition
  | Notes.Removal
  | Notes.Restoration
  | Notes.FieldsChange
  | Notes.TagsChange
  | Notes.UnusedTagsChange
  | Notes.TypeChange
  | Notes.PackageImport
  | Cards.RatingChange
  | Cards.RatingRemoval
  | Cards.SuspensionChange
  | Cards.BurialChange
  | Cards.FlagChange
  | Cards.CardMove
  | Cards.Rescheduling
  | Cards.ScheduleChange
  | Decks.DeckChange
  | Decks.DeckRemoval
  | Decks.DeckRenaming
  | Decks.FilterChange
  | Decks.PresetChoice
  | Decks.OptionsChange
  | NoteTypes.NoteTypeCreation
  | NoteTypes.LookChange
  | NoteTypes.FieldListChange
  | MediaChange
  | Sync;

export type Kind = Change['kind'];
export type ChangeOf<K extends Kind> = Change & { kind: K };

/** What reading a change back from Anki tells, where that is more than that it is there. */
interface Sights {
  deck: Deck;
  noteAddition: { noteId: number; cardIds: number[] };
  restoration: Notes.NewIds;
  fields: { cardIds: number[] };
  typeChange: Notes.NewIds;
  package: Change[];
  rating: { card: CardInfo; review: Review; dueAgain: boolean };
  rescheduling: Cards.Schedule;
  filter: { cardIds: number[] };
  preset: { presetId: number };
  options: { presetId: number; presetDigest: string };
  noteType: NoteType;
  look: Notes.MayAddCards;
  fieldList: Pick<NoteTypes.FieldListChange, 'addedCards' | 'templatesLeft'>;
  sync: Partial<Synced>;
}

export type Seen<C extends Change> = C extends { kind: keyof Sights } ? Sights[C['kind']] : true;

/** All that a write will do, in order. A planner may add what its result needs. */
export interface Plan {
  summary: string;
  changes: Change[];
  /** The text or review history that goes. A client that can ask its user does so. */
  loss?: string;
  /** What the plan leaves out, because somebody else has changed it. */
  spared?: Conflict[];
  /** The change that this one reverses, and the later ones that the plan allows for. */
  undoes?: { id: string; knownSince: string[] };
}

export function forcesFullSync(change: Change): boolean {
  if (change.kind === 'fieldList') return change.before?.index !== change.after?.index;
  return change.kind === 'typeChange';
}

/** Cuts changes into runs of one kind. */
export function runsOf(changes: readonly Change[]): { kind: Kind; changes: Change[] }[] {
  const runs: { kind: Kind; changes: Change[] }[] = [];
  for (const change of changes) {
    const last = runs.at(-1);
    if (last?.kind === change.kind) last.changes.push(change);
    else runs.push({ kind: change.kind, changes: [change] });
  }
  return runs;
}
