import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CardPort } from '@/anki/ports/cards';
import { type Deck, deckKey, type DeckTree } from '@/anki/ports/deck-tree';
import { invalid } from '@/core/failure';
import { unique } from '@/core/lists';
import { isInside } from '@/features/files/user-files';
import { inDecks } from '@/text/search';
import type { Folder } from './folder-cards';
import type { FolderRecord } from './folder-record';

/** Today's deck of a record, unless it is gone. */
export function deckOf({ settings }: FolderRecord, tree: DeckTree): Deck | undefined {
  return tree.all.find(({ id }) => id === settings.deckId) ?? tree.find(settings.deckName);
}

/**
 * The record of this folder, if it has one. A folder can be moved, its deck renamed or its cards rewritten,
 * so any two of these are enough: the same path, the same deck, and half of the record's cards.
 */
export async function chooseRecord(
  records: FolderRecord[],
  folder: Folder,
  deckName: string | undefined,
  { tree, cards }: { tree: DeckTree; cards: CardPort },
): Promise<FolderRecord | undefined> {
  const hashes = new Set(folder.cards.map((card) => card.hashes.card));
  const candidates = records.map((record) => {
    const { settings, links } = record;
    const deck = deckOf(record, tree);
    const shared = [...links.values()].filter(({ card }) => hashes.has(card)).length;
    const isSamePath = settings.paths.includes(folder.path);
    const isSameDeck =
      deckName === undefined ||
      [deck?.name ?? deckName, settings.deckName].map(deckKey).includes(deckKey(deckName));
    const signs = [isSamePath, isSameDeck, shared > 0 && shared * 2 >= links.size];
    return { record, deck, shared, isSamePath, isSameDeck, signs: signs.filter(Boolean).length };
  });
  const [best] = candidates
    .filter(({ signs }) => signs >= 2)
    .filter(({ record, isSamePath }) => isSamePath || mayTakeOver(record, folder.path, deckName))
    .sort((a, b) => b.signs - a.signs || b.shared - a.shared);

  for (const { record, deck, shared } of best?.isSamePath ? [] : candidates) {
    const above = record.settings.paths.find((path) => isInside(folder.path, path));
    if (above === undefined || above === folder.path || !deck || shared === 0) continue;
    throw invalid(
      `${folder.path} is part of ${above}, which is kept in step with the deck "${deck.name}".`,
      'Import that folder.',
    );
  }
  if (best?.deck && !best.isSameDeck) {
    const [count] = await cards.count([inDecks(tree.withSubdecks(best.deck))]);
    if (count) {
      throw invalid(
        `This folder is kept in step with the deck "${best.deck.name}".`,
        'Leave deckName out, or rename that deck first.',
      );
    }
  }
  return best?.record;
}

/**
 * A folder whose files are still in their place has not moved, so one with the same cards is another folder.
 * Only the folder around it takes its place, by naming its deck.
 */
function mayTakeOver({ settings, links }: FolderRecord, path: string, deckName?: string): boolean {
  const files = unique([...links.values()].map(({ file }) => file));
  return settings.paths.every(
    (old) =>
      (deckName !== undefined && isInside(old, path)) ||
      !files.some((file) => existsSync(join(old, file))),
  );
}
