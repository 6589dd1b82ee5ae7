import { z } from 'zod';
import { callInGroups, cardIdsOf } from '@/anki/ports/batch';
import { borrowedMark } from '@/anki/ports/snapshots';
import { type ChangeKind, conflictWith } from '@/changes/change';
import { onCard, thing } from '@/changes/dependencies';
import { ensureDeck } from '@/features/decks/deck-changes';
import { cardDeleted, CHANGES_A_CARD, reportLeftFilter, withCurrentCards } from './card-changes';

/** From one deck to another, by name. */
const schema = z.object({
  kind: z.literal('move'),
  cardId: z.number(),
  before: z.string(),
  after: z.string(),
  borrowed: borrowedMark,
});

export type CardMove = z.output<typeof schema>;

export const moveChange: ChangeKind<CardMove> = {
  schema,
  ...CHANGES_A_CARD,
  chunkSize: 500,
  dependencies: (change) => onCard(change, thing.decks(change.after)),

  check: {
    canPutBack: true,
    async run(changes, { anki, cards }) {
      const ids = cardIdsOf(changes);
      const [there, borrowed, byDeck] = await Promise.all([
        cards.amongAtOnce(ids),
        cards.amongAtOnce(ids, 'deck:filtered'),
        anki.call('getDecks', { cards: ids }),
      ]);
      const decks = new Map(
        Object.entries(byDeck).flatMap(([deck, own]) => own.map((id) => [id, deck] as const)),
      );
      return changes.map((change) => {
        const { cardId, before, after } = change;
        const now = decks.get(cardId) ?? before;
        if (!there.has(cardId)) return cardDeleted(cardId);
        if (now === before || now === after || borrowed.has(cardId)) return undefined;
        return conflictWith(change, now, `Card ${cardId} was moved meanwhile.`);
      });
    },
  },

  apply: (changes, { anki }) =>
    callInGroups(
      changes,
      ({ after }) => after,
      (group, { after }) => anki.call('changeDeck', { cards: cardIdsOf(group), deck: after }),
    ),

  async readBack(changes, { cards }) {
    const decks = await cards.deckNames(cardIdsOf(changes));
    return changes.map(({ cardId, after }) => decks.get(cardId) === after || undefined);
  },

  async undo(recorded, undo, { cards }) {
    const changes = await withCurrentCards(recorded, undo, cards);
    const homes = await cards.homes(cardIdsOf(changes), undo.tree);
    const back = changes.flatMap(({ cardId, before, after }): CardMove[] => {
      const now = homes.get(cardId) ?? '';
      if (now === undo.deckName(before)) return [];
      if (!undo.proceedOrSkip({ cardId }, now !== undo.deckName(after) && 'It was moved since.'))
        return [];
      undo.leaving.cards.add(cardId);
      return [{ kind: 'move', cardId, before: now, after: ensureDeck(undo, before) }];
    });
    // After all the decks that they need.
    for (const move of back) undo.changes.push(move);
    reportLeftFilter(recorded, undo);
  },
};
