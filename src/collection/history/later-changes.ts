import type { Change, FieldListChange, NewIds } from '../write/change';
import type { Entry, Header } from './entry';
import type { JournalFolder } from './journal-folder';

/** What an undo has to know of the calls after its entry. Lists have the oldest first. */
export interface LaterChanges {
  /** The new ids that notes and cards have had since. */
  moves: NewIds[];
  /** Notes that undos brought back, by the id that they had before. */
  restored: ReadonlySet<number>;
  fieldChanges: FieldListChange[];
  /** Added notes. Those of an interrupted call are found by their text, which a repeat of it has too. */
  claimed: ReadonlySet<number>;
  /** Decks that undos made again, under new ids. */
  revivedDecks: ReadonlySet<number>;
}

export async function laterChanges(
  entry: Entry,
  later: Header[],
  folder: JournalFolder,
): Promise<LaterChanges> {
  const moves = entry.changes.flatMap(newIdsOf);
  const fieldChanges: FieldListChange[] = [];
  const restored = new Set<number>();
  const claimed = new Set<number>();
  const revivedDecks = new Set<number>();
  const isInterrupted = !entry.header.complete;
  const makesDecks = entry.changes.some(({ kind }) => kind === 'deck');

  for (const { id, movesIds, changesFields, undoes } of later) {
    const mayRevive = makesDecks && !!undoes;
    // Entries can be large, so each is read only if its header says that it matters.
    if (!movesIds && !changesFields && !isInterrupted && !mayRevive) continue;
    for (const change of (await folder.read(id)).changes) {
      moves.push(...newIdsOf(change));
      if (change.kind === 'restoration') restored.add(change.noteId);
      if (change.kind === 'fieldList') fieldChanges.push(change);
      if (isInterrupted && change.kind === 'noteAddition' && change.noteId)
        claimed.add(change.noteId);
      if (mayRevive && change.kind === 'deck' && change.deckId) revivedDecks.add(change.deckId);
    }
  }
  return { moves, restored, fieldChanges, claimed, revivedDecks };
}

function newIdsOf(change: Change): NewIds[] {
  return 'newIds' in change && change.newIds ? [change.newIds] : [];
}
