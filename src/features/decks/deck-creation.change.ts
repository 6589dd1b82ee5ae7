import { z } from 'zod';
import { asHalfMade, callForEach } from '@/anki/ports/batch';
import { type Deck, isWithin } from '@/anki/ports/deck-tree';
import { deckSnapshot } from '@/anki/ports/snapshots';
import type { ChangeKind } from '@/changes/change';
import { thing } from '@/changes/dependencies';
import { inDecks } from '@/text/search';
import { CHANGES_A_DECK } from './deck-changes';

const schema = z.object({
  kind: z.literal('deck'),
  before: z.null(),
  after: deckSnapshot,
  /** Known afterwards. */
  deckId: z.number().optional(),
});

export type DeckCreation = z.output<typeof schema>;

export const deckCreationChange: ChangeKind<DeckCreation, Deck> = {
  schema,
  ...CHANGES_A_DECK,
  dependencies: ({ after: { name } }) => ({
    provides: [thing.deck(name)],
    needs: thing.decks(name),
  }),
  journalFacts: ({ after: { name }, deckId: id }) => ({ createdDeck: { name, id } }),
  check: null,

  apply: (changes, { anki, decks }) =>
    callForEach(changes, async ({ after: { name: deck, presetId: configId, own } }) => {
      await anki.call('createDeck', { deck });
      if (configId)
        await anki.call('setDeckConfigId', { decks: [deck], configId }).catch(asHalfMade);
      if (own) await decks.setOwnSettings(deck, own).catch(asHalfMade);
    }),

  async readBack(changes, { decks }) {
    const tree = await decks.tree();
    return changes.map(({ after }) => tree.find(after.name));
  },

  complete: (change, { id }) => ({ ...change, deckId: id }),

  /** Not even `force` deletes cards that the change did not bring. */
  async undo(changes, undo, { cards, decks }) {
    const created = changes.flatMap(
      ({ after, deckId }) => undo.createdDeck(after.name, deckId) ?? [],
    );
    const contents = await Promise.all(
      created.map((deck) => Promise.all([cards.find(inDecks([deck])), decks.snapshot(deck)])),
    );
    const isLeaving = ({ name }: Deck): boolean =>
      [...undo.leaving.decks].some((gone) => isWithin(name, gone));
    for (const [cardIds, before] of contents) {
      const { name } = before;
      const subdecks = undo.tree.family(name).slice(1);
      if (cardIds.every((id) => undo.leaving.cards.has(id)) && subdecks.every(isLeaving)) {
        undo.changes.push({ kind: 'deckRemoval', before, after: null });
        undo.leaving.decks.add(name);
      } else undo.skip({ name }, 'The deck is not empty.');
    }
  },
};
