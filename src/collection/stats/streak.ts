import type { CardReader } from '../cards/card-reader';

const DAYS_AT_ONCE = 60;

export interface StudyDays {
  /** The days with reviews, as days ago. */
  studied: Iterable<number>;
  /** `studied` is whole for this many days back, today included. */
  known: number;
  endsAgo?: number;
}

/**
 * The run of study days that ends `endsAgo` days ago. Today does not break it before it is over.
 * A run that fills the known days is followed further back, among the cards of `query`.
 */
export async function streakOf(
  cards: CardReader,
  query: string,
  { studied, known, endsAgo = 0 }: StudyDays,
): Promise<number> {
  const days = new Set(studied);
  const start = endsAgo === 0 && !days.has(0) ? 1 : endsAgo;
  let day = start;
  while (days.has(day)) day++;
  if (day < known) return day - start;

  const earlier = Array.from({ length: DAYS_AT_ONCE }, (_, index) => known + index);
  const counts = await cards.count(earlier.map((ago) => `${query} prop:rated=${-ago}`));
  const more = earlier.filter((_, index) => counts[index]);
  return streakOf(cards, query, {
    studied: [...days, ...more],
    known: known + DAYS_AT_ONCE,
    endsAgo,
  });
}
