import type { NoteInfo, Review } from '@/anki/replies';
import type { Schedule } from './cards';

type Fields = Record<string, string>;

export interface NoteText {
  noteType: string;
  fields: Fields;
  tags: string[];
}

export interface NoteContent extends NoteText {
  deck: string;
  /** Of a note from a file that has guids. */
  guid?: string;
}

export interface CardSnapshot {
  cardId: number;
  ord: number;
  /** Its home, if it is in a filtered deck. */
  deck: string;
  flags: number;
  /** When it was last changed, in seconds. */
  mod?: number;
  /** It is in a filtered deck. */
  borrowed?: true;
  schedule: Schedule;
  reviews: Review[];
}

/** All that is needed to bring a note, or some of its cards, back. */
export interface NoteSnapshot extends NoteText {
  guid?: string;
  /** When it was last edited, in seconds. A sync keeps the later of two edits. */
  mod?: number;
  cards: CardSnapshot[];
}

/** Pairs of a former id and its successor, where they differ. */
export interface NewIds {
  notes: [number, number][];
  cards: [number, number][];
}

/** Of a change that can make Anki add cards. */
export interface MayAddCards {
  /** The highest id before it. Absent if it can add none. */
  newestCard?: number;
  /** Known afterwards. */
  addedCards?: number[];
}

export interface NoteAddition {
  kind: 'noteAddition';
  before: null;
  after: NoteContent;
  /** Notes that looked like it beforehand, to tell it from them if its id never reaches us. */
  twins: number[];
  /** Where it must have no duplicate. Anki checks that again, as another writer may add one first. */
  uniqueIn?: 'collection' | 'deck';
  /** Known afterwards. */
  noteId?: number;
}

/** `cardRemoval` takes the snapshot's cards, and leaves the note its others. */
export interface Removal {
  kind: 'noteRemoval' | 'cardRemoval';
  noteId: number;
  before: NoteSnapshot;
  after: null;
}

export interface Restoration {
  kind: 'restoration';
  noteId: number;
  before: null;
  after: NoteSnapshot;
  /** As for an addition. Absent if the note is there, and only cards come back. */
  twins?: number[];
  newIds?: NewIds;
  /** The same call deleted the note by mistake, just as somebody changed it. An undo leaves this alone. */
  isPutBack?: true;
}

export interface FieldsChange extends MayAddCards {
  kind: 'fields';
  noteId: number;
  before: Fields;
  after: Fields;
}

export interface TagsChange {
  kind: 'tags';
  noteId: number;
  before: string[];
  after: string[];
}

/** Tags that Anki lists although no note has them. */
export interface UnusedTagsChange {
  kind: 'unusedTags';
  before: string[];
  after: string[];
}

export interface TypeChange {
  kind: 'typeChange';
  noteId: number;
  before: NoteSnapshot;
  /** With `cards`, the note ends with just those. */
  after: Pick<NoteSnapshot, 'noteType' | 'fields'> & { cards?: CardSnapshot[] };
  /** The old position for each new one, or -1. */
  sources: { fields: number[]; templates: number[] };
  newIds?: NewIds;
}

/** Anki decides what a package adds. Afterwards this gives way to the changes that were seen. */
export interface PackageImport {
  kind: 'package';
  /** A package that holds only notes that are new. */
  file: string;
  expectedNoteIds: number[];
  /** New decks that get a preset which the collection has already. */
  presets?: { deck: string; presetId: number }[];
  before: {
    decks: string[];
    media: string[];
    /** What the import may have overwritten. Only entries of version 0.1 have any. */
    notes: NoteInfo[];
  };
}
