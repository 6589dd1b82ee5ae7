import { type Review, ReviewType } from '@/anki/client/actions/replies';
import type { AnkiDay } from '@/anki/ports/anki-day';
import { isAnswer, isReset } from '@/anki/ports/memory';

export const MAX_REVIEWS = 20;

const RATINGS = ['', 'again', 'hard', 'good', 'easy'];
const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

/** The latest rows of a card's log, oldest first, each like `2026-03-01 good in 8s, next 12d`. */
export function historyOf(
  log: Review[],
  today: AnkiDay,
): { reviews: string[]; earlierReviews?: number } {
  return {
    reviews: log
      .slice(-MAX_REVIEWS)
      .map((row) => `${today.plus(-today.daysSince(row.id))} ${describe(row)}`),
    earlierReviews: log.length > MAX_REVIEWS ? log.length - MAX_REVIEWS : undefined,
  };
}

function describe(row: Review): string {
  if (row.ease === 0) return isReset(row) ? 'reset' : 'rescheduled';
  // AnkiConnect logs its answers with no time.
  const seconds = Math.round(row.time / 1000);
  const answer = `${RATINGS[row.ease] ?? row.ease}${seconds > 0 ? ` in ${seconds}s` : ''}`;
  const isPreview = row.type === ReviewType.filtered && !isAnswer(row);
  return `${answer}, ${isPreview ? 'preview' : `next ${duration(row.ivl)}`}`;
}

/** The log has days if positive, and seconds if negative. */
function duration(interval: number): string {
  if (interval >= 0) return `${interval}d`;
  const [unit, seconds] = UNITS.find(([, seconds]) => -interval >= seconds) ?? ['s', 1];
  return `${Math.round(-interval / seconds)}${unit}`;
}
