import { z } from 'zod';
import { callForEach } from '@/anki/ports/batch';
import { lineageOf } from '@/anki/ports/deck-tree';
import type { ChangeKind } from '@/changes/change';
import { onEverything, thing } from '@/changes/dependencies';
import { CHANGES_A_DECK, checkingDecks, currentDeck, ensureDeck } from './deck-changes';

const schema = z.object({
  kind: z.literal('deckName'),
  deckId: z.number(),
  before: z.string(),
  after: z.string(),
});

export type DeckRenaming = z.output<typeof schema>;

export const deckRenamingChange: ChangeKind<DeckRenaming> = {
  schema,
  ...CHANGES_A_DECK,
  dependencies: (change) => onEverything(change, thing.decks(change.after)),
  nameOf: ({ before }) => before,

  check: checkingDecks(async ({ deckId, before, after }, decks) => {
    const tree = await decks.tree();
    if (tree.find(before)?.id !== deckId) return before;
    return (tree.find(after)?.id ?? deckId) === deckId ? undefined : after;
  }),

  apply: (changes, { decks }) =>
    callForEach(changes, ({ deckId, after }) => decks.rename(deckId, after)),

  async readBack(changes, { decks }) {
    const { all } = await decks.tree();
    return changes.map(
      ({ deckId, after }) =>
        all.some(({ id, name }) => id === deckId && name === after) || undefined,
    );
  },

  async undo(changes, undo, { abilities }) {
    await abilities.require('rename a deck');
    for (const { deckId, before, after } of changes) {
      const deck = undo.tree.all.find(({ id }) => id === deckId) ?? currentDeck(after, undo);
      if (!deck || deck.name === before) continue;
      if ((undo.tree.find(before) ?? deck) !== deck)
        undo.skip({ name: before }, 'Another deck has that name now.');
      else if (
        undo.proceedOrSkip({ name: deck.name }, deck.name !== after && 'It was renamed since.')
      ) {
        const parent = lineageOf(before).at(-2);
        const name = parent ? ensureDeck(undo, parent) + before.slice(parent.length) : before;
        undo.changes.push({ kind: 'deckName', deckId: deck.id, before: deck.name, after: name });
        undo.leaving.decks.add(deck.name);
      }
    }
  },
};
