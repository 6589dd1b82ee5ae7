import type { CardAttributes } from '../client/actions/cards';
import { CardQueue, CardType } from '../client/actions/replies';
import type { Schedule } from './snapshots';

/** A `due` above this is a time in seconds, and not a day's number. */
export const FIRST_TIMESTAMP = 1e9;
const COMPARED = ['type', 'queue', 'due', 'interval', 'factor', 'reps', 'lapses'] as const;

/** A card's `data` column. */
interface CardData {
  s?: number;
  d?: number;
  pos?: number;
  dr?: number;
  decay?: number;
  lrt?: number;
  cd?: string;
}

export function sameSchedule(a: Schedule | undefined, b: Schedule): boolean {
  return COMPARED.every((key) => a?.[key] === b[key]);
}

/** The values of `after` that are not those of `before`. */
export function changedValues(before: Schedule, after: Schedule): Partial<Schedule> {
  const entries = Object.entries(after);
  return Object.fromEntries(
    entries.filter(([key, value]) => before[key as keyof Schedule] !== value),
  );
}

/** The queue of a card that is neither set aside nor in a filtered deck. */
export function queueFor({ type, due }: Schedule): number {
  if (type === CardType.new) return CardQueue.new;
  if (type === CardType.review) return CardQueue.review;
  return due > FIRST_TIMESTAMP ? CardQueue.learning : CardQueue.dayLearning;
}

export function isBuried({ queue }: Pick<Schedule, 'queue'>): boolean {
  return queue < CardQueue.suspended;
}

/** The given values under the names that Anki's `Card` has for them. */
export function attributesOf({
  interval,
  data,
  ...rest
}: Partial<Schedule> & { flags?: number }): CardAttributes {
  const given = Object.entries({ ...rest, ivl: interval }).filter(
    ([, value]) => value !== undefined,
  );
  if (data === undefined) return Object.fromEntries(given);
  const { s, d, pos, dr, decay, lrt, cd } = JSON.parse(data || '{}') as CardData;
  return {
    ...Object.fromEntries(given),
    memory_state: s === undefined ? null : { stability: s, difficulty: d },
    original_position: pos ?? null,
    desired_retention: dr ?? null,
    decay: decay ?? null,
    last_review_time: lrt ?? null,
    custom_data: cd ?? '',
  };
}
