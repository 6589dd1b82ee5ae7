import { basename } from 'node:path';
import type { CardPort } from '@/anki/ports/cards';
import { deckKey, type DeckTree } from '@/anki/ports/deck-tree';
import { currentJob } from '@/core/job';
import { groupBy } from '@/core/lists';
import type { FolderRecord } from './folder-record';
import type { LinkedNote } from './linked-notes';
import { deckOf } from './record-choice';

/** What a file's subfolders add to the name of the deck, as in `::Heart::Valves`. */
export function subdeckOf(file: string): string {
  const folders = file.split('/').slice(0, -1);
  return folders.map((name) => `::${deckLevel(name)}`).join('');
}

/** A folder's name as one level of a deck's. */
function deckLevel(name: string): string {
  const level = name.replace(/:{2,}/g, ':').replace(/\p{Cc}|\p{Cs}/gu, '');
  return level.replace(/^[\s:]+|[\s:]+$/g, '') || '_';
}

/** The name of the folder's deck, which need not exist yet. A deck that was renamed in Anki is followed. */
export async function rootDeckName(
  { path, deckName }: { path: string; deckName?: string },
  record: FolderRecord | undefined,
  linked: LinkedNote[],
  { tree, cards }: { tree: DeckTree; cards: CardPort },
): Promise<string> {
  if (!record) return deckName ?? deckLevel(basename(path));
  const known = record.settings.deckName;
  if (deckName !== undefined && deckKey(deckName) !== deckKey(known)) return deckName;
  const name = deckOf(record, tree)?.name ?? (await usualRoot(linked, tree, cards)) ?? known;
  if (deckName !== undefined && deckKey(name) !== deckKey(known))
    currentJob().warn(`The folder's deck "${known}" is now "${name}", which was used.`);
  return name;
}

/** The deck that most of the notes lie under, for when an undo has changed its id and the user its name. */
async function usualRoot(
  linked: LinkedNote[],
  tree: DeckTree,
  cards: CardPort,
): Promise<string | undefined> {
  const held = linked.flatMap(({ link, note }) => (note ? { link, id: note.cards[0] ?? 0 } : []));
  const homes = await cards.homes(
    held.map(({ id }) => id),
    tree,
  );
  const roots = held.flatMap(({ link, id }) => {
    const [home = '', subdeck] = [homes.get(id), subdeckOf(link.file)];
    return home.endsWith(subdeck) ? home.slice(0, home.length - subdeck.length) : [];
  });
  const [most = []] = [...groupBy(roots, String).values()].sort((a, b) => b.length - a.length);
  return most.length * 2 > linked.length ? most[0] : undefined;
}
