import type { DeckTree } from '@/anki/ports/deck-tree';
import type { Ports } from '@/anki/ports/port';
import type { Folder } from './folder-cards';
import { rootDeckName } from './folder-decks';
import { type FolderRecord, readRecords } from './folder-record';
import { findLinkedNotes, type LinkedNote } from './linked-notes';
import { chooseRecord } from './record-choice';

/** What Anki has of a folder from its earlier imports. */
export interface LinkedFolder {
  tree: DeckTree;
  record?: FolderRecord;
  /** Its deck need not exist yet. */
  deckName: string;
  linked: LinkedNote[];
  /** All links, if the deck was deleted with its notes. The import then starts again. */
  discarded: LinkedNote[];
  /** The ids of the notes that are linked to another folder. */
  elsewhere: Set<number>;
}

export async function findLinkedFolder(
  folder: Folder,
  askedDeck: string | undefined,
  ports: Ports,
): Promise<LinkedFolder> {
  const [records, tree] = await Promise.all([readRecords(ports), ports.decks.tree()]);
  const lookups = { tree, cards: ports.cards };
  const record = await chooseRecord(records, folder, askedDeck, lookups);
  const links = record ? await findLinkedNotes(record, tree, ports.notes) : [];
  const asked = { path: folder.path, deckName: askedDeck };
  const hasDeck = tree.all.some(({ id }) => id === record?.settings.deckId);
  const isDeleted = !hasDeck && !links.some(({ note }) => note);
  const others = records.flatMap((other) => (other === record ? [] : [...other.links.values()]));
  return {
    tree,
    record,
    deckName: await rootDeckName(asked, record, links, lookups),
    linked: isDeleted ? [] : links,
    discarded: isDeleted ? links : [],
    elsewhere: new Set(others.map(({ noteId }) => noteId)),
  };
}
