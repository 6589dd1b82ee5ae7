import { Injectable } from '@nestjs/common';
import { invalid } from '@/core/failure';
import { groupBy } from '@/core/lists';
import { rounded } from '@/core/numbers';
import { CardReader } from '../cards/card-reader';
import { type AnkiDay, DAY_MS } from '../study/anki-day';
import { Calendar } from '../study/calendar';
import { countOf, passRate, trueRetention } from './retention';
import { streakOf } from './streak';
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
    average_per_calendar_day: number;
    days_studied: number;
    max_day: DayCount | null;
    min_day: DayCount | null;
    streak: number;
  };
  retention: {
    /** Of all answers, learning steps included. */
    overall: number;
    true_retention: number | null;
    by_rating: Record<'again' | 'hard' | 'good' | 'easy', number>;
  };
  hint?: string;
}

@Injectable()
export class ReviewStats {
  constructor(
    private readonly tallies: Tallies,
    private readonly calendar: Calendar,
    private readonly cards: CardReader,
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

    const known = Math.max(first + 1, 1);
    const endsAgo = Math.max(last, 0);
    const daysInPeriod = Math.max(first - endsAgo + 1, 1);
    const answers = (await this.tallies.reviews(scope, today, known)).filter(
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
        streak: await streakOf(this.cards, scope.query, { studied: byDay.keys(), known, endsAgo }),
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

/** The keys' names are short for what they hold, and would mislead where days were missed. */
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
