import { Injectable } from '@nestjs/common';
import { groupBy } from '@/core/lists';
import { Calendar } from '../study/calendar';
import { countOf, passRate, testsMemory } from './retention';
import { Tallies } from './tallies';
import type { States } from './tally';

/** 53 weeks, so that a calendar of a year begins with a whole one. */
const DAYS = 371;

export interface PastYear {
  /** Absent for all decks. */
  deck?: string;
  /** Every day, up to today. */
  days: { date: string; count: number }[];
  /** True retention in the seven days up to each date, where there were reviews. */
  weeks: { date: string; retention: number; count: number }[];
  states: States;
}

/** What the charts show beyond the study report. It reads a year, so only the view asks for it. */
@Injectable()
export class StudyHistory {
  constructor(
    private readonly tallies: Tallies,
    private readonly calendar: Calendar,
  ) {}

  async of(deck?: string): Promise<PastYear> {
    const [scope, today] = await Promise.all([this.tallies.scopeOf(deck), this.calendar.today()]);
    const answers = await this.tallies.reviews(scope, today, DAYS);
    const { states } = await this.tallies.cards(scope, { factors: [], intervals: [] });
    const byDay = groupBy(answers, ({ daysAgo }) => daysAgo);
    const byWeek = groupBy(answers.filter(testsMemory), ({ daysAgo }) => Math.floor(daysAgo / 7));
    return {
      deck: deck && scope.tree.get(deck).name,
      days: Array.from({ length: DAYS }, (_, ago) => ({
        date: today.plus(-ago),
        count: countOf(byDay.get(ago) ?? []),
      })).reverse(),
      weeks: [...byWeek]
        .sort(([a], [b]) => b - a)
        .map(([ago, tests]) => ({
          date: today.plus(-7 * ago),
          retention: passRate(tests) ?? 0,
          count: countOf(tests),
        })),
      states,
    };
  }
}
