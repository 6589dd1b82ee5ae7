import { type Review, ReviewType } from '@/anki/client/actions/replies';
import type { AnkiDay } from '@/anki/ports/anki-day';
import { isAnswer, isReset } from '@/anki/ports/memory';
import { sum } from '@/core/lists';

export const [AGAIN, HARD, GOOD, EASY] = [1, 2, 3, 4];

/** The shares of Again, Hard, Good and Easy. */
type Shares = number[];

/** How the user answers. */
export interface Habits {
  /** At first sight. */
  first: Shares;
  /** When a card is remembered on a later day. */
  passed: Shares;
  /** On the same day, after each rating. */
  repeated: Shares[];
  /** For each `ReviewType` and rating. */
  seconds: number[][];
  /** False if the log has no times, so that `USUAL_SECONDS` stands in. */
  isTimed: boolean;
}

export const USUAL_SECONDS = 10;
/** About what FSRS assumes of a user whom it does not know. */
const USUAL = {
  first: [0.25, 0.1, 0.5, 0.15],
  passed: [0, 0.2, 0.65, 0.15],
  repeated: [
    [0.3, 0.05, 0.6, 0.05],
    [0.05, 0.45, 0.45, 0.05],
    [0.05, 0.05, 0.85, 0.05],
    [0.05, 0.05, 0.85, 0.05],
  ],
};
/** The usual shares weigh as much as this many of the user's answers, and so does their mean time. */
const WEIGHT = { shares: 20, seconds: 3 };
/** A shorter answer came through AnkiConnect, which logs a few milliseconds. A longer one was a break. */
const ANSWER_MS = { least: 500, most: 20 * 60_000 };

export function habitsOf(logs: Review[][], today: AnkiDay): Habits {
  const first: number[] = [];
  const passed: number[] = [];
  const repeated: number[][] = [[], [], [], []];
  for (const log of logs) {
    let previous: Review | undefined;
    for (const row of log) {
      if (isReset(row)) previous = undefined;
      if (!isAnswer(row)) continue;
      if (!previous) {
        if (row.type === ReviewType.learning) first.push(row.ease);
      } else if (today.daysSince(previous.id) === today.daysSince(row.id)) {
        repeated[previous.ease - 1]?.push(row.ease);
      } else if (row.ease > AGAIN) passed.push(row.ease);
      previous = row;
    }
  }
  const timed = logs
    .flat()
    .filter((row) => isAnswer(row) && row.time >= ANSWER_MS.least && row.time < ANSWER_MS.most);
  const secondsOf = (rows: Review[]): number => sum(rows.map(({ time }) => time)) / 1000;
  const mean = timed.length > 0 ? secondsOf(timed) / timed.length : USUAL_SECONDS;
  const secondsFor = (phase: number, rating: number): number => {
    const rows = timed.filter(({ type, ease }) => type === phase && ease === rating);
    return (secondsOf(rows) + mean * WEIGHT.seconds) / (rows.length + WEIGHT.seconds);
  };
  return {
    first: sharesOf(first, USUAL.first),
    passed: sharesOf(passed, USUAL.passed),
    repeated: USUAL.repeated.map((usual, index) => sharesOf(repeated[index] ?? [], usual)),
    seconds: [0, 1, 2].map((phase) => [1, 2, 3, 4].map((rating) => secondsFor(phase, rating))),
    isTimed: timed.length > 0,
  };
}

/** The rating on which a number from 0 to 1 falls. */
export function ratingAt(shares: Shares, chance: number): number {
  let rating = AGAIN;
  for (let left = chance; rating < EASY; rating++) {
    left -= shares[rating - 1] ?? 0;
    if (left < 0) break;
  }
  return rating;
}

function sharesOf(ratings: number[], usual: Shares): Shares {
  return usual.map((share, index) => {
    const count = ratings.filter((rating) => rating === index + 1).length;
    return (count + share * WEIGHT.shares) / (ratings.length + WEIGHT.shares);
  });
}
