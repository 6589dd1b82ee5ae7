import { Injectable } from '@nestjs/common';
import { invalid } from '@/core/failure';
import { groupBy } from '@/core/lists';
import { rounded } from '@/core/numbers';
import { type AnkiDay, DAY_MS } from '../study/anki-day';
import { Calendar } from '../study/calendar';
import { countOf, passRate } from './retention';
import { Tallies } from './tallies';

interface DayCount {
  date: string;
  count: number;
}

interface History {
  period: { start: string; end: string };
  deck: string;
  reviews_by_day: DayCount[];
  summary: {
    total_reviews: number;
    average_per_day: number;
    days_studied: number;
    max_day: DayCount | null;
    min_day: DayCount | null;
    streak: number;
  };
  retention: { overall: number; by_rating: Record<'again' | 'hard' | 'good' | 'easy', number> };
}

@Injectable()
export class ReviewStats {
  constructor(
    private readonly tallies: Tallies,
    private readonly calendar: Calendar,
  ) {}

  async between(
    start: string,
    givenEnd: string | undefined,
    deck: string | undefined,
  ): Promise<History> {
    const [scope, today] = await Promise.all([this.tallies.scopeOf(deck), this.calendar.today()]);
    const end = givenEnd ?? today.date;
    const [first, last] = [daysAgo(start, today), daysAgo(end, today)];
    // Between midnight and the rollover, the calendar is a day ahead of Anki.
    if (first < (givenEnd ? last : -1)) {
      throw invalid(
        `start_date is after ${givenEnd ? 'end_date' : `today, which in Anki is ${today.date}`}.`,
      );
    }

    const answers = (await this.tallies.reviews(scope, today, Math.max(first + 1, 1))).filter(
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
        days_studied: days.length,
        max_day: byCount.at(-1) ?? null,
        min_day: byCount[0] ?? null,
        streak: streakOf(byDay, Math.max(last, 0)).length,
      },
      retention: {
        overall: passRate(answers) ?? 0,
        by_rating: { again: rated(1), hard: rated(2), good: rated(3), easy: rated(4) },
      },
    };
  }
}

/** The run of study days that ends `endsAgo` days ago. Today does not break it before it is over. */
export function streakOf(
  studied: { has(daysAgo: number): boolean },
  endsAgo = 0,
): { length: number; brokenAt: number } {
  const start = endsAgo === 0 && !studied.has(0) ? 1 : endsAgo;
  let day = start;
  while (studied.has(day)) day++;
  return { length: day - start, brokenAt: day };
}

function daysAgo(date: string, today: AnkiDay): number {
  const days = (Date.parse(today.date) - Date.parse(date)) / DAY_MS;
  if (Number.isInteger(days) && today.plus(-days) === date) return days;
  throw invalid(`"${date}" is not a date.`, `Write it like ${today.date}, which is today.`);
}
