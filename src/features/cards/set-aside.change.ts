import { z } from 'zod';
import { callInGroups, cardIdsOf, writeConflict } from '@/anki/ports/batch';
import type { Ports } from '@/anki/ports/port';
import type { Change, ChangeKind } from '@/changes/change';
import type { Undo } from '@/changes/undo';
import {
  cardDeleted,
  CHANGES_A_CARD,
  haveBurialsEnded,
  STUDIED_SINCE,
  withCurrentCards,
} from './card-changes';

// Suspending and burying, which end each other.

const shape = {
  cardId: z.number(),
  before: z.boolean(),
  after: z.boolean(),
  /** The card's queue on the side of the change where it is buried, which tells who buried it. */
  buriedQueue: z.number().optional(),
};
const suspension = z.object({ kind: z.literal('suspension'), ...shape });
const burial = z.object({ kind: z.literal('burial'), ...shape });

export type SuspensionChange = z.output<typeof suspension>;
export type BurialChange = z.output<typeof burial>;
type SetAside = SuspensionChange | BurialChange;

export const suspensionChange: ChangeKind<SuspensionChange> = {
  schema: suspension,
  ...CHANGES_A_CARD,
  chunkSize: 500,

  // One unknown id would fail the whole chunk.
  check: {
    canPutBack: false,
    async run(changes, { cards }) {
      const there = await cards.among(cardIdsOf(changes));
      return changes.map(({ cardId }) => (there.has(cardId) ? undefined : cardDeleted(cardId)));
    },
  },

  apply: (changes, { anki, cards }) =>
    callInGroups(
      changes,
      ({ after, buriedQueue }) => after || buriedQueue,
      (group, { after, buriedQueue }) =>
        Promise.all([
          anki.call(after ? 'suspend' : 'unsuspend', { cards: cardIdsOf(group) }),
          !after && buriedQueue && cards.setBuried(cardIdsOf(group), true, buriedQueue),
        ]),
    ),

  readBack,
  undo,
};

export const burialChange: ChangeKind<BurialChange> = {
  schema: burial,
  ...CHANGES_A_CARD,
  chunkSize: 500,

  // Burying and unburying would both end a suspension.
  check: {
    canPutBack: true,
    async run(changes, { cards }) {
      const ids = cardIdsOf(changes);
      const [there, suspended] = await Promise.all([
        cards.amongAtOnce(ids),
        cards.amongAtOnce(ids, 'is:suspended'),
      ]);
      return changes.map(({ cardId, before }) => {
        if (!there.has(cardId)) return cardDeleted(cardId);
        if (!suspended.has(cardId)) return undefined;
        const back: Change = { kind: 'suspension', cardId, before: false, after: true };
        return { reason: suspendedMeanwhile(cardId), putBack: { before, changes: () => [back] } };
      });
    },
  },

  async apply(changes, { cards }) {
    const replies = await callInGroups(
      changes,
      ({ after, buriedQueue }) => after && (buriedQueue ?? true),
      (group, { after, buriedQueue }) => cards.setBuried(cardIdsOf(group), after, buriedQueue),
    );
    return changes.map(({ cardId }, index) => {
      const leftAlone = replies[index];
      return Array.isArray(leftAlone) && leftAlone.includes(cardId)
        ? writeConflict(suspendedMeanwhile(cardId))
        : leftAlone;
    });
  },

  readBack,
  undo,
};

const suspendedMeanwhile = (cardId: number): string => `Card ${cardId} was suspended meanwhile.`;

const searchFor = ([change]: SetAside[]): string =>
  change?.kind === 'burial' ? 'is:buried' : 'is:suspended';

async function readBack(changes: SetAside[], { cards }: Ports): Promise<(true | undefined)[]> {
  const aside = await cards.among(cardIdsOf(changes), searchFor(changes));
  return changes.map(({ cardId, after }) => aside.has(cardId) === after || undefined);
}

async function undo(recorded: SetAside[], undo: Undo, { cards, study }: Ports): Promise<void> {
  const changes = await withCurrentCards(recorded, undo, cards);
  const ids = cardIdsOf(changes);
  const mayBury = changes.some(({ kind, before, buriedQueue }) =>
    kind === 'burial' ? before : !before && buriedQueue,
  );
  const [aside, suspended, buried, logs, isLate] = await Promise.all([
    cards.among(ids, searchFor(changes)),
    cards.among(ids, 'is:suspended'),
    cards.burials(ids),
    cards.logs(cardIdsOf(changes.filter(({ before }) => before))),
    mayBury && haveBurialsEnded(undo, study),
  ]);
  for (const { kind, cardId, before, after, buriedQueue: then } of changes) {
    if (aside.has(cardId) === before) continue;
    if (before && suspended.has(cardId)) undo.skip({ cardId }, 'It was suspended since.');
    else if (
      undo.proceedOrSkip({ cardId }, undo.wasStudiedSince(logs.get(cardId)) && STUDIED_SINCE)
    ) {
      if (isLate && kind === 'burial' && before) continue;
      const endsBurial = kind === 'burial' ? after : before;
      const buriedQueue = endsBurial ? buried.get(cardId) : isLate ? undefined : then;
      undo.changes.push({ kind, cardId, before: after, after: before, buriedQueue });
    }
  }
}
