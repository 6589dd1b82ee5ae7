import { Injectable } from '@nestjs/common';
import { sum } from '@/core/lists';
import { rounded } from '@/core/numbers';
import type { Memory } from '../cards/card-memory';
import { CardReader } from '../cards/card-reader';
import { CardSearch, type FoundCard } from '../cards/card-search';
import { DeckReader, type DueCounts } from '../decks/deck-reader';
import { Calendar } from '../study/calendar';
import { countOf, trueRetention } from './retention';
import { streakOf } from './streak';
import { Tallies } from './tallies';
import { type WeakTag, WeakTags } from './weak-tags';

const HARDEST = 10;

export interface Report {
  /** How far back `trueRetention` and `weakTags` look. */
  days: number;
  today: { date: string; reviews: number; again: number; minutes: number; remaining: DueCounts };
  streak: number;
  trueRetention: ReturnType<typeof trueRetention>;
  forecast: { date: string; count: number }[];
  backlog: number;
  hardest: Pick<FoundCard, 'cardId' | 'noteId' | 'front' | 'lapses' | 'reps' | keyof Memory>[];
  weakTags: WeakTag[];
}

@Injectable()
export class StudyReport {
  constructor(
    private readonly tallies: Tallies,
    private readonly calendar: Calendar,
    private readonly decks: DeckReader,
    private readonly cards: CardReader,
    private readonly search: CardSearch,
    private readonly weakTags: WeakTags,
  ) {}

  /** It looks `days` back, and as many ahead. Its parts run in turn, so that none adds to another's freeze. */
  async of({ deck, days }: { deck?: string; days: number }): Promise<Report> {
    const [scope, today] = await Promise.all([this.tallies.scopeOf(deck), this.calendar.today()]);
    const { query } = scope;
    const remaining = await this.decks.dueCounts(scope.tree.roots(deck));
    const answers = await this.tallies.reviews(scope, today, days);
    const todays = answers.filter(({ daysAgo }) => daysAgo === 0);
    const retention = trueRetention(answers);
    const ahead = Array.from({ length: days }, (_, day) => `${query} prop:due=${day}`);
    const [backlog = 0, ...due] = await this.cards.count([`${query} prop:due<0`, ...ahead]);

    return {
      days,
      today: {
        date: today.date,
        reviews: countOf(todays),
        again: countOf(todays.filter(({ ease }) => ease === 1)),
        minutes: rounded(sum(todays.map(({ time }) => time)) / 60_000, 1),
        remaining,
      },
      streak: await streakOf(this.cards, query, {
        studied: answers.map(({ daysAgo }) => daysAgo),
        known: days,
      }),
      trueRetention: retention,
      forecast: due.map((count, day) => ({ date: today.plus(day), count })),
      backlog,
      hardest: await this.hardest(query),
      weakTags: await this.weakTags.below(retention.overall ?? 0, query, today, days),
    };
  }

  private async hardest(query: string): Promise<Report['hardest']> {
    const { cards = [] } = await this.search.find({
      query: `${query} prop:lapses>0 -is:suspended`,
      sort: '-lapses',
      withText: true,
      limit: HARDEST,
      offset: 0,
    });
    return cards.map(
      ({ cardId, noteId, front, lapses, reps, stability, difficulty, retrievability }) => ({
        cardId,
        noteId,
        front,
        lapses,
        reps,
        stability,
        difficulty,
        retrievability,
      }),
    );
  }
}
