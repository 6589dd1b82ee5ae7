import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type AnkiDay, DAY_MS } from '@/anki/ports/anki-day';
import { StatsPort } from '@/anki/ports/stats';
import { StudyPort } from '@/anki/ports/study';
import { invalid } from '@/core/failure';
import { groupBy } from '@/core/lists';
import { rounded } from '@/core/numbers';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { countOf, passRate, trueRetention } from './retention';
import { streakOf } from './streak';

const { number, text } = out;

export const reviewStatsInput = {
  start_date: param.name,
  end_date: param.name.optional().describe('Included. Default: today'),
  deck: param.name.optional(),
};
export const reviewStatsOutput = {
  period: z.object({ start: text, end: text }),
  deck: text,
  reviews_by_day: z.array(out.dayCount),
  summary: z.object({
    total_reviews: number,
    average_per_day: number,
    average_per_calendar_day: number,
    days_studied: number,
    max_day: out.dayCount.nullable(),
    min_day: out.dayCount.nullable(),
    streak: number,
  }),
  retention: z.object({
    /** Of all answers, learning steps included. */
    overall: number,
    true_retention: number.nullable(),
    by_rating: z.object({ again: number, hard: number, good: number, easy: number }),
  }),
};

@Injectable()
export class ReviewStats {
  constructor(
    private readonly stats: StatsPort,
    private readonly study: StudyPort,
  ) {}

  async between(
    request: InputOf<typeof reviewStatsInput>,
  ): Promise<OutputOf<typeof reviewStatsOutput>> {
    const { start_date: start, end_date: givenEnd, deck } = request;
    const [scope, today] = await Promise.all([this.stats.scopeOf(deck), this.study.today()]);
    const end = givenEnd ?? today.date;
    const [first, last] = [daysAgo(start, today), daysAgo(end, today)];
    // Between midnight and the rollover, the calendar is a day ahead of Anki.
    if (first < (givenEnd ? last : -1)) {
      throw invalid(
        `start_date is after ${givenEnd ? 'end_date' : `today, which in Anki is ${today.date}`}.`,
      );
    }

    const known = Math.max(first + 1, 1);
    const endsAgo = Math.max(last, 0);
    const daysInPeriod = Math.max(first - endsAgo + 1, 1);
    const answers = (await this.stats.reviews(scope, today, known)).filter(
      (group) => group.daysAgo <= first && group.daysAgo >= last,
    );
    const byDay = groupBy(answers, (group) => group.daysAgo);
    const days = [...byDay]
      .sort(([a], [b]) => b - a)
      .map(([ago, groups]) => ({ date: today.plus(-ago), count: countOf(groups) }));
    const byCount = days.toSorted((a, b) => a.count - b.count);
    const rated = (ease: number): number => countOf(answers.filter((group) => group.ease === ease));
    return {
      period: { start, end },
      deck: deck === undefined ? 'All Decks' : scope.tree.get(deck).name,
      reviews_by_day: days,
      summary: {
        total_reviews: countOf(answers),
        average_per_day: rounded(countOf(answers) / days.length || 0),
        average_per_calendar_day: rounded(countOf(answers) / daysInPeriod),
        days_studied: days.length,
        max_day: byCount.at(-1) ?? null,
        min_day: byCount[0] ?? null,
        streak: await streakOf({ studied: byDay.keys(), known, endsAgo }, (day) =>
          this.stats.lastDayOff(scope, day),
        ),
      },
      retention: {
        overall: passRate(answers) ?? 0,
        true_retention: trueRetention(answers).overall,
        by_rating: { again: rated(1), hard: rated(2), good: rated(3), easy: rated(4) },
      },
      hint: hintFor(days.length, daysInPeriod),
    };
  }
}

/** Explains `average_per_day` and `min_day`, which mislead if some days had no reviews. */
function hintFor(daysStudied: number, daysInPeriod: number): string | undefined {
  if (daysStudied === 0) return 'There are no reviews in this period, so retention is not known.';
  if (daysStudied >= daysInPeriod) return undefined;
  return `average_per_day and min_day count only the days studied, ${daysStudied} of ${daysInPeriod}. average_per_calendar_day counts all.`;
}

function daysAgo(date: string, today: AnkiDay): number {
  const days = (Date.parse(today.date) - Date.parse(date)) / DAY_MS;
  if (Number.isInteger(days) && today.plus(-days) === date) return days;
  throw invalid(`"${date}" is not a date.`, `Write it like ${today.date}, which is today.`);
}
