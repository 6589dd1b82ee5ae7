import { z } from 'zod';
import { cardIdsOf } from '@/anki/ports/batch';
import { FLAGS } from '@/anki/ports/card-state';
import { type ChangeKind, conflictWith } from '@/changes/change';
import { cardDeleted, CHANGES_A_CARD, withCurrentCards } from './card-changes';

const schema = z.object({
  kind: z.literal('flag'),
  cardId: z.number(),
  before: z.number(),
  after: z.number(),
});

export type FlagChange = z.output<typeof schema>;

export const flagChange: ChangeKind<FlagChange> = {
  schema,
  ...CHANGES_A_CARD,
  chunkSize: () => ({ stepwise: 500, atomic: 2000 }),

  check: {
    canPutBack: true,
    async run(changes, { cards }) {
      const byFlag = await Promise.all(
        FLAGS.map((_, flag) => cards.amongAtOnce(cardIdsOf(changes), `flag:${flag}`)),
      );
      return changes.map((change) => {
        const { cardId, before, after } = change;
        const now = byFlag.findIndex((ids) => ids.has(cardId));
        if (now < 0) return cardDeleted(cardId);
        if (now === before || now === after) return undefined;
        return conflictWith(change, now, `Card ${cardId} was flagged meanwhile.`);
      });
    },
  },

  apply: (changes, { cards }) => cards.setFlags(changes),

  async readBack(changes, { cards }) {
    const flagOf = await cards.flags(cardIdsOf(changes));
    return changes.map(({ cardId, after }) => flagOf(cardId) === after || undefined);
  },

  async undo(recorded, undo, { cards }) {
    const changes = await withCurrentCards(recorded, undo, cards);
    const flagOf = await cards.flags(cardIdsOf(changes));
    for (const { cardId, before, after } of changes) {
      const now = flagOf(cardId);
      if (
        now !== before &&
        undo.proceedOrSkip({ cardId }, now !== after && 'It was flagged since.')
      )
        undo.changes.push({ kind: 'flag', cardId, before: now, after: before });
    }
  },
};
