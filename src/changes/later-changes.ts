import type { Entry, Header, JournalFacts } from './journal-entry';
import type { JournalFolder } from './journal-folder';
import { journalFactsOf } from './kinds';

/** The facts of an entry's later calls that its undo has to follow, oldest first. */
export async function laterFacts(
  entry: Entry,
  later: Header[],
  folder: JournalFolder,
): Promise<JournalFacts[]> {
  const isInterrupted = !entry.header.complete;
  const createsDecks = entry.changes.some((change) => journalFactsOf(change).createdDeck);
  const facts: JournalFacts[][] = [];
  for (const { id, movesIds, changesFields, changesTemplates, undoes } of later) {
    // Entries can be large, so each is read only if its header says that it matters.
    const movesThings = movesIds || changesFields || changesTemplates;
    if (!movesThings && !isInterrupted && !(createsDecks && undoes)) continue;
    const own = (await folder.read(id)).changes.map(journalFactsOf);
    // A deck counts only if an undo made it again.
    facts.push(undoes ? own : own.filter(({ createdDeck }) => !createdDeck));
  }
  return facts.flat();
}
