import type { Deck } from '@/anki/ports/deck-tree';
import type { DeckPort } from '@/anki/ports/decks';
import type { DeckSnapshot } from '@/anki/ports/snapshots';
import type { Change, Check } from '@/changes/change';
import { onEverything } from '@/changes/dependencies';
import type { Undo } from '@/changes/undo';
import { NeededDecks } from './needed-decks';

// What the kinds of change to a deck have in common.

export const CHANGES_A_DECK = {
  label: 'Changing decks',
  chunkSize: 25,
  forcesFullSync: false,
  savesTypingFirst: true,
  dependencies: onEverything,
  journalFacts: null,
};

/** `changedDeck` names a deck that is no longer as the change found it. */
export function checkingDecks<C extends Change>(
  changedDeck: (change: C, decks: DeckPort) => Promise<string | undefined>,
): Check<C> {
  return {
    canPutBack: false,
    async run(changes, { decks }) {
      const names = await Promise.all(changes.map((change) => changedDeck(change, decks)));
      return names.map((name) =>
        name === undefined ? undefined : { reason: `The deck "${name}" was changed meanwhile.` },
      );
    },
  };
}

/** For an undo: the deck as it is called today. One that is gone is recorded as a conflict. */
export function currentDeck(former: string, undo: Undo): Deck | undefined {
  const deck = undo.tree.find(undo.deckName(former));
  if (!deck) undo.skip({ name: former }, 'The deck is gone.');
  return deck;
}

const neededDecks = new WeakMap<Undo, { needed: NeededDecks; planned: Set<Change> }>();

/** For an undo: today's name of a deck that must be there. One that is gone is made again. */
export function ensureDeck(
  undo: Undo,
  former: string,
  settings?: Omit<DeckSnapshot, 'name'>,
): string {
  const { needed, planned } = neededDecks.get(undo) ?? {
    needed: new NeededDecks(undo.tree),
    planned: new Set(),
  };
  neededDecks.set(undo, { needed, planned });
  const name = needed.nameFor(undo.deckName(former), true);
  for (const creation of needed.changesFor([name])) {
    if (creation.after.name === name) Object.assign(creation.after, settings);
    if (!planned.has(creation)) undo.changes.push(creation);
    planned.add(creation);
  }
  return name;
}
