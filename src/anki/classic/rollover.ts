// AnkiConnect does not report the rollover hour, but it can be inferred from how searches count days.
import type { Review } from '../client/actions/replies';
import {
  type AnkiDay,
  DAY_MS,
  dayEndingAt,
  DEFAULT_ROLLOVER_HOUR,
  HOUR_MS,
} from '../ports/anki-day';

/** All hours, the nearest to Anki's default first. */
export const LIKELY_HOURS = Array.from({ length: 24 }, (_, i) => {
  const shift = i % 2 ? (i + 1) / 2 : -i / 2;
  return (DEFAULT_ROLLOVER_HOUR + shift + 24) % 24;
});

/** A question for Anki: was this card rated `daysAgo` days ago? */
export interface Probe {
  cardId: number;
  /** The time of the rating in question. */
  time: number;
  /** The times of all the card's ratings. */
  times: number[];
  daysAgo: number;
}

/** One probe for each hour of the clock at which one of these cards was rated. */
export function buildProbes(logs: Map<number, Review[]>): Probe[] {
  const usual = dayEndingAt(DEFAULT_ROLLOVER_HOUR);
  const byHour = new Map<number, Probe>();
  for (const [cardId, log] of logs) {
    const times = log.flatMap(({ id, ease }) => (ease > 0 ? id : []));
    for (const time of times) {
      const daysAgo = usual.daysSince(time);
      const hour = Math.floor((usual.endsAt - 1 - time) / HOUR_MS) % 24;
      // Another review of the card within a day would make the answer ambiguous.
      const alone = times.every((t) => t === time || Math.abs(usual.daysSince(t) - daysAgo) > 1);
      if (daysAgo >= 0 && (alone || !byHour.has(hour)))
        byHour.set(hour, { cardId, time, times, daysAgo });
    }
  }
  return [...byHour.values()];
}

/** The probes just before and just after the rollover, whose answers are the first to change if it moves. */
export function nearestToRollover(probes: Probe[], day: AnkiDay): Probe[] {
  const beforeEnd = ({ time }: Probe): number => (day.endsAt - 1 - time) % DAY_MS;
  const sorted = probes.toSorted((a, b) => beforeEnd(a) - beforeEnd(b));
  return sorted.filter((_, index) => index < 2 || index >= sorted.length - 2);
}

/** Whether Anki would have given these answers to the probes, if today were `day`. */
export function matchesAnswers(day: AnkiDay, probes: Probe[], answers: boolean[]): boolean {
  return probes.every(
    ({ times, daysAgo }, i) => times.some((time) => day.daysSince(time) === daysAgo) === answers[i],
  );
}

/** Whether each of these reviews would fall on a date that Anki lists, if days ended at `hour`. */
export function fallOnDates(dates: string[], reviews: Review[], hour: number): boolean {
  const listed = new Set(dates);
  return reviews.every(({ id }) => listed.has(dayEndingAt(hour, new Date(id)).date));
}
