import type { Conflict } from '@/core/job';
import type { Change } from './change';
import { kindOf } from './kinds';

export type Subject = Omit<Conflict, 'reason'>;

const LISTED_CONFLICTS = 100;

/** The note, card or named thing that a change is made to. */
export function subjectOf(change: Change): Subject {
  if ('cardId' in change) return { cardId: change.cardId };
  if ('noteId' in change) return { noteId: change.noteId };
  return { name: kindOf(change).nameOf?.(change) };
}

/** The first conflicts, and their number if some are left out. */
export function listConflicts(all: Conflict[]): { conflictCount?: number; conflicts: Conflict[] } {
  return {
    conflictCount: all.length > LISTED_CONFLICTS ? all.length : undefined,
    conflicts: all.slice(0, LISTED_CONFLICTS),
  };
}
