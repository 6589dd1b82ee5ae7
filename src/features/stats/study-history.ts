import { Injectable } from '@nestjs/common';
import { countsForRetention, type States, StatsPort } from '@/anki/ports/stats';
import { StudyPort } from '@/anki/ports/study';
import { groupBy } from '@/core/lists';
import { countOf, passRate } from './retention';

/** 53 weeks, so that the year's calendar starts with a full week. */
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
    private readonly stats: StatsPort,
    private readonly study: StudyPort,
  ) {}

  async of(deck?: string): Promise<PastYear> {
    const [scope, today] = await Promise.all([this.stats.scopeOf(deck), this.study.today()]);
    const answers = await this.stats.reviews(scope, today, DAYS);
    const { states } = await this.stats.cards(scope, { factors: [], intervals: [] });
    const byDay = groupBy(answers, ({ daysAgo }) => daysAgo);
    const byWeek = groupBy(answers.filter(countsForRetention), ({ daysAgo }) =>
      Math.floor(daysAgo / 7),
    );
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
