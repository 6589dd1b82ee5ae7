import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { DeckPort } from '@/anki/ports/decks';
import { StatsPort } from '@/anki/ports/stats';
import { StudyPort } from '@/anki/ports/study';
import { sum } from '@/core/lists';
import { rounded } from '@/core/numbers';
import { CardSearch } from '@/features/cards/card-search';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { countOf, trueRetention } from './retention';
import { streakOf } from './streak';
import { tagsBelow, weakTag } from './weak-tags';

const { number, text } = out;
const share = number.nullable();
const hardCard = z.object({
  cardId: number,
  noteId: number,
  front: text.optional(),
  lapses: number,
  reps: number,
  ...out.memory,
});

export const studyReportInput = {
  deck: param.name.optional(),
  days: z.int().min(1).max(365).default(30),
};
export const studyReportOutput = {
  /** How many days `trueRetention` and `weakTags` cover. */
  days: number,
  today: z.object({
    date: text,
    reviews: number,
    again: number,
    minutes: number,
    remaining: out.dueCounts,
  }),
  streak: number,
  trueRetention: z.object({ young: share, mature: share, overall: share }),
  forecast: z.array(out.dayCount),
  backlog: number,
  hardest: z.array(hardCard),
  weakTags: z.array(weakTag),
};
export type Report = OutputOf<typeof studyReportOutput>;

@Injectable()
export class StudyReport {
  constructor(
    private readonly stats: StatsPort,
    private readonly study: StudyPort,
    private readonly decks: DeckPort,
    private readonly search: CardSearch,
  ) {}

  /** Covers `days` back and `days` ahead. */
  async of({ deck, days }: InputOf<typeof studyReportInput>): Promise<Report> {
    const [scope, today] = await Promise.all([this.stats.scopeOf(deck), this.study.today()]);
    // This goes first, since it makes Anki unbury yesterday's cards.
    const remaining = await this.decks.dueCounts(scope.tree.roots(deck));
    const tally = await this.stats.study(scope, today, days);
    const answers = tally.logRows.filter(({ ease }) => ease > 0);
    const todays = answers.filter(({ daysAgo }) => daysAgo === 0);
    const retention = trueRetention(answers);
    const studied = answers.map(({ daysAgo }) => daysAgo);
    const due = new Map(tally.due);

    return {
      days,
      today: {
        date: today.date,
        reviews: countOf(todays),
        again: countOf(todays.filter(({ ease }) => ease === 1)),
        minutes: rounded(sum(todays.map(({ time }) => time)) / 60_000, 1),
        remaining,
      },
      streak: await streakOf({ studied, known: days }, tally.earlierDayOff),
      trueRetention: retention,
      forecast: Array.from({ length: days }, (_, day) => ({
        date: today.plus(day),
        count: due.get(day) ?? 0,
      })),
      backlog: due.get(-1) ?? 0,
      hardest: await this.hardest(tally.hardest),
      weakTags: tagsBelow(retention.overall ?? 0, tally.tagged),
    };
  }

  private async hardest(cardIds: number[]): Promise<Report['hardest']> {
    if (cardIds.length === 0) return [];
    const { cards = [] } = await this.search.find({
      query: `cid:${cardIds.join(',')}`,
      withText: true,
      limit: cardIds.length,
      offset: 0,
    });
    // Parsing drops the keys that the report does not list.
    return cards.map((card) => hardCard.parse(card)).sort((a, b) => b.lapses - a.lapses);
  }
}
