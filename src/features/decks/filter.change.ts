import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { deckFilter, type Filter } from '@/anki/client/actions/decks';
import { callForEach } from '@/anki/ports/batch';
import { lineageOf } from '@/anki/ports/deck-tree';
import type { ChangeKind } from '@/changes/change';
import { onEverything, thing } from '@/changes/dependencies';
import { CHANGES_A_DECK, checkingDecks, ensureDeck } from './deck-changes';

/** A filtered deck is made, built again, emptied or removed. */
const schema = z.object({
  kind: z.literal('filter'),
  deck: z.string(),
  before: deckFilter.nullable(),
  after: deckFilter.nullable(),
});

export type FilterChange = z.output<typeof schema>;

export const filterChange: ChangeKind<FilterChange, { cardIds: number[] }> = {
  schema,
  ...CHANGES_A_DECK,
  dependencies: (change) => onEverything(change, thing.decks(change.deck)),
  nameOf: ({ deck }) => deck,

  // Removing what has become a normal deck would delete its cards.
  check: checkingDecks(async ({ deck: name, before }, decks) => {
    const deck = (await decks.tree()).find(name);
    const now = deck ? await decks.filter(deck) : null;
    return (deck && !now) || !sameSearch(now, before) ? name : undefined;
  }),

  apply: (changes, { decks }) =>
    callForEach(changes, ({ deck, after }) =>
      after ? decks.setFilter(deck, after) : decks.remove(deck),
    ),

  async readBack(changes, { decks }) {
    const tree = await decks.tree();
    return Promise.all(
      changes.map(async ({ deck: name, after }) => {
        const deck = tree.find(name);
        if (!deck || !after) return deck || after ? undefined : { cardIds: [] };
        const now = await decks.filter(deck);
        // Anki spells the search in its own way.
        const holds =
          now?.reschedule === after.reschedule && now.terms[0]?.[1] === after.terms[0]?.[1];
        return holds ? now : undefined;
      }),
    );
  },

  complete: (change, built) => ({
    ...change,
    after: change.after && { ...change.after, ...built },
  }),

  async undo(changes, undo, { abilities, decks }) {
    const canBuild = await abilities.has('work with filtered decks');
    for (const { before, after, ...change } of changes) {
      const name = undo.deckName(change.deck);
      const deck = undo.tree.find(name);
      const now = deck ? await decks.filter(deck) : null;
      const back = before && { ...before, cardIds: before.cardIds?.map((id) => undo.cardId(id)) };
      if (deck && !now) undo.skip({ name }, 'A normal deck has that name now.');
      else if (isDeepStrictEqual(now, back)) continue;
      else if (back && !canBuild) undo.skip({ name }, 'AnkiConnect cannot make a filtered deck.');
      else if (undo.proceedOrSkip({ name }, !sameSearch(now, after) && 'It was changed since.')) {
        const parent = lineageOf(name).at(-2);
        if (back && parent) ensureDeck(undo, parent);
        if (!back) undo.leaving.decks.add(name);
        undo.changes.push({ kind: 'filter', deck: name, before: now, after: back });
      }
    }
  },
};

/** Which cards a filtered deck holds changes as they are studied. */
function sameSearch(a: Filter | null, b: Filter | null): boolean {
  return isDeepStrictEqual([a?.terms, a?.reschedule], [b?.terms, b?.reschedule]);
}
