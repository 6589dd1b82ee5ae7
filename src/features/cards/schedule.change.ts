import { z } from 'zod';
import { type CardInfo, CardType, review, UNSYNCED } from '@/anki/client/actions/replies';
import { callInGroups, cardIdsOf } from '@/anki/ports/batch';
import type { Ports } from '@/anki/ports/port';
import { changedValues, sameSchedule } from '@/anki/ports/schedules';
import { borrowedMark, cardSchedule, type Schedule } from '@/anki/ports/snapshots';
import type { Change, ChangeKind, Interference } from '@/changes/change';
import type { Outcome } from '@/changes/outcome';
import type { Undo } from '@/changes/undo';
import { Failure } from '@/core/failure';
import { groupBy } from '@/core/lists';
import { counted } from '@/core/numbers';
import {
  cardDeleted,
  CHANGES_A_CARD,
  endOldBurials,
  reportLeftFilter,
  reportLostMemory,
  STUDIED_SINCE,
  withCurrentCards,
} from './card-changes';

const shape = { cardId: z.number(), before: cardSchedule, borrowed: borrowedMark };

/** The values are set as they are. */
const schedule = z.object({
  kind: z.literal('schedule'),
  ...shape,
  after: cardSchedule,
  /** Rows of the card's log that go or come with it. */
  removeReviews: z.array(review).optional(),
  addReviews: z.array(review).optional(),
});

/** In days from today. With `setInterval`, the interval becomes that number of days too. */
const dueRange = z.object({ from: z.number(), to: z.number(), setInterval: z.boolean() });

/** Anki works out the values. Afterwards the journal holds it as a `schedule` change. */
const rescheduling = z.object({
  kind: z.literal('rescheduling'),
  ...shape,
  after: z.union([z.literal('new'), dueRange]),
});

export type ScheduleChange = z.output<typeof schedule>;
export type Rescheduling = z.output<typeof rescheduling>;
export type DueRange = z.output<typeof dueRange>;
type Either = ScheduleChange | Rescheduling;

const SHARED = {
  ...CHANGES_A_CARD,
  label: 'Rescheduling cards',
  check: { canPutBack: true, run: check },
  undo,
};

export const scheduleChange: ChangeKind<ScheduleChange> = {
  schema: schedule,
  ...SHARED,
  chunkSize: () => ({ stepwise: 200, atomic: 5000 }),
  prepare: (changes, { cards }) => cards.prepareSchedules(cardIdsOf(changes)),
  apply: (changes, { cards }) => cards.setSchedules(changes),

  async readBack(changes, { cards }) {
    const records = await cards.records(cardIdsOf(changes));
    return changes.map(
      ({ cardId, after }) => sameSchedule(records.get(cardId)?.schedule, after) || undefined,
    );
  },
};

export const reschedulingChange: ChangeKind<Rescheduling, Schedule> = {
  schema: rescheduling,
  ...SHARED,
  chunkSize: 500,

  apply: (changes, { anki }) =>
    callInGroups(
      changes,
      ({ after }) => JSON.stringify(after),
      (group, { after }) => {
        const cards = cardIdsOf(group);
        if (after === 'new') return anki.call('forgetCards', { cards });
        return anki.call('setDueDate', {
          cards,
          days: `${after.from}-${after.to}${after.setInterval ? '!' : ''}`,
        });
      },
    ),

  async readBack(changes, { cards }) {
    const groups = groupBy(changes, ({ after }) =>
      after === 'new' ? 'is:new' : `-is:learn prop:due>=${after.from} prop:due<=${after.to}`,
    );
    const [found, records] = await Promise.all([
      Promise.all([...groups].map(([query, group]) => cards.among(cardIdsOf(group), query))),
      cards.records(cardIdsOf(changes)),
    ]);
    return changes.map(({ cardId }) =>
      found.some((ids) => ids.has(cardId)) ? records.get(cardId)?.schedule : undefined,
    );
  },

  complete: (change, after) => ({ ...change, kind: 'schedule', after }),
};

async function check(
  changes: Either[],
  ports: Ports,
): Promise<(Interference<Either> | undefined)[]> {
  const ids = cardIdsOf(changes);
  const [cards, borrowed] = await Promise.all([
    ports.anki.call('cardsInfo', { cards: ids }),
    ports.cards.amongAtOnce(ids, 'deck:filtered'),
  ]);
  return changes.map((change, index) => {
    const { cardId, before } = change;
    const card = cards[index];
    if (!card) return cardDeleted(cardId);
    const now = scheduleOf(card, before, borrowed.has(cardId));
    if (sameSchedule(now, before)) return undefined;
    const written = change.kind === 'schedule' ? changedValues(before, change.after) : undefined;
    const back = (ours: Outcome | undefined): Change[] => {
      const held = written ?? (ours instanceof Failure ? {} : (ours as Schedule));
      return [{ kind: 'schedule', cardId, before: { ...now, ...held }, after: now }];
    };
    const reason = `Card ${cardId} was ${now.reps > before.reps ? 'studied' : 'changed'} meanwhile.`;
    return { reason, putBack: { before: now, changes: back } };
  });
}

/** A filtered deck hides a card's own due date and queue, so those are taken as they were read. */
function scheduleOf(card: CardInfo, read: Schedule, isBorrowed: boolean): Schedule {
  const { type, queue, due, interval, factor, reps, lapses, left } = card;
  const now = { ...read, type, queue, due, interval, factor, reps, lapses, left };
  if (!isBorrowed) return now;
  return { ...now, due: read.due, queue: queue < 0 || read.queue < 0 ? queue : read.queue };
}

async function undo(
  recorded: Either[],
  undo: Undo,
  { cards, decks, study, abilities }: Ports,
): Promise<void> {
  const changes = await withCurrentCards(recorded, undo, cards);
  const ids = cardIdsOf(changes);
  const [records, logs, editsLog] = await Promise.all([
    changes.some(({ before }) => before.data !== undefined)
      ? cards.wholeRecords(ids)
      : cards.records(ids),
    cards.logs(ids),
    abilities.has('remove a row of the review log'),
  ]);
  const back: ScheduleChange[] = [];
  let keptRows = 0;
  for (const change of changes) {
    const { cardId, before } = change;
    const now = records.get(cardId)?.schedule;
    if (!now) continue;
    const log = logs.get(cardId) ?? [];
    const { addReviews: [added] = [], removeReviews: removed } =
      change.kind === 'schedule' ? change : {};
    // Anki logs a reset or a new due date as a review with no rating.
    const row = log.find(({ id, ease }) => (added ? id === added.id : ease === 0 && id >= undo.at));
    const removeReviews = editsLog && row?.usn === UNSYNCED ? [row] : undefined;
    const addReviews = removed?.filter(({ id }) => !log.some((held) => held.id === id));
    // What a rescheduling came to is not known if it was never read back.
    const isAsLeft = change.kind === 'rescheduling' || sameSchedule(now, change.after);
    // A new due date may equal the old one, and differ by its row alone.
    const changesLog = !!(removeReviews ?? addReviews?.length) && isAsLeft;
    if (sameSchedule(now, before) && !changesLog) continue;
    const conflict = undo.wasStudiedSince(log)
      ? STUDIED_SINCE
      : !isAsLeft && 'It was changed since.';
    if (!undo.proceedOrSkip({ cardId }, conflict)) continue;
    back.push({ kind: 'schedule', cardId, before: now, after: before, removeReviews, addReviews });
    if (row && !removeReviews) keptRows++;
  }
  for (const change of back) undo.changes.push(change);
  const cause = editsLog ? 'it has been synced' : 'AnkiConnect cannot remove it';
  undo.differs(
    keptRows,
    (count) =>
      `The log of ${counted(count, 'card')} keeps a row for the change, since ${cause}. After a reset's row, FSRS leaves out the earlier reviews whenever it works memory out anew.`,
  );
  await endOldBurials(
    back.map(({ after }) => after),
    undo,
    study,
  );
  await reportLostMemory(
    back.flatMap(({ before, after }) => (before.type === CardType.new ? after : [])),
    undo,
    decks,
  );
  reportLeftFilter(recorded, undo);
}
