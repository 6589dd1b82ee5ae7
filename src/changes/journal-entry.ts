import type { NewIds } from '@/anki/client/actions/notes';
import type { Client } from '@/core/job';
import type { MediaContent } from '@/core/spool';
import type { Change } from './change';

/** Raise it, and migrate in `JournalFolder`, when a stored shape changes. */
export const JOURNAL_FORMAT = 1;

/** What a list of changes needs. It is small, and read without the rest. */
export interface Header {
  format: number;
  /** Ids sort by time. */
  id: string;
  /** Milliseconds since 1970. */
  at: number;
  tool: string;
  summary: string;
  client?: Client;
  /** The ids of the collection's oldest note types, which tell it from another at the same path. */
  fingerprint: number[];
  undoable: boolean;
  /** False until every change is known to be made or not made. */
  complete: boolean;
  /** Some of its changes were not made. */
  partial?: boolean;
  /** The id of the entry that this one reverses. */
  undoes?: string;
  /** It brings notes or cards back under new ids. */
  movesIds?: boolean;
  /** It adds, removes or renames a note type's field. */
  changesFields?: boolean;
  /** It adds or removes a note type's template. */
  changesTemplates?: boolean;
  /** Of a rating: the id of its review, or 0 until that is known. */
  rating?: number;
}

/** The id behind each name at the time, so that an undo can follow a renaming. */
export interface Names {
  decks: Record<string, number>;
  noteTypes: Record<string, number>;
}

export interface Entry {
  header: Header;
  names: Names;
  changes: Change[];
}

/** What a change does that the journal must keep, or that the undo of another entry must follow. */
export interface JournalFacts {
  /** Of a kind that can give notes or cards new ids. They are known once it is made. */
  newIds?: Partial<NewIds>;
  addedNote?: number;
  /** By the id that it had before. */
  restoredNote?: number;
  /** Its id is known once it is made. */
  createdDeck?: { name: string; id?: number };
  /** The field's name before and after. One is missing if it comes or goes. */
  field?: { noteType: string; before?: string; after?: string };
  /** A template that comes or goes at this position. Those after it move, and their cards with them. */
  template?: { noteType: string; name: string; ord: number; isAdded: boolean };
  /** Of a rating: the id of its review, or 0 until that is known. */
  reviewId?: number;
  /** The journal keeps a copy. */
  replacedFile?: MediaContent | null;
}
