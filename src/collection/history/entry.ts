import type { Client } from '@/core/job';
import type { Change } from '../write/change';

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
