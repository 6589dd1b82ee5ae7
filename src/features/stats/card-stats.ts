import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { DeckStats } from '@/anki/client/actions/replies';
import { REVIEWS_DUE } from '@/anki/ports/card-state';
import { CardPort } from '@/anki/ports/cards';
import type { Deck } from '@/anki/ports/deck-tree';
import { DeckPort, dueCountsOf } from '@/anki/ports/decks';
import { type Histogram, StatsPort, type StatsScope } from '@/anki/ports/stats';
import { pageOf, sum } from '@/core/lists';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { distribution, distributionOf } from './distribution';

const { number, text } = out;
const edges = (most: number): z.ZodArray<z.ZodNumber> =>
  z.array(z.number().min(0.001).max(most)).min(1).max(50);
const easeEdges = edges(60).default([2, 2.5, 3]);
const intervalEdges = edges(100_000).default([7, 21, 90]);

/** What can be studied today under the daily limits. `other` is the rest of `total`. */
const todayCounts = z.object({ total: number, ...out.dueCounts.shape, other: number });
const commonFigures = {
  counts: todayCounts,
  states: z.object({ ...out.dueCounts.shape, suspended: number, buried: number }),
  /** Today's and overdue reviews, ignoring the daily limits. */
  reviewsDue: number,
  ease: distribution,
  intervals: distribution,
};

export const deckStatsInput = {
  deck: param.name,
  easeBuckets: easeEdges,
  intervalBuckets: intervalEdges,
};
export const deckStatsOutput = { deck: text, ...commonFigures };

export const collectionStatsInput = {
  ease_buckets: easeEdges,
  interval_buckets: intervalEdges,
  limit: param.limit(100, 1000),
  offset: param.offset,
};
export const collectionStatsOutput = {
  total_decks: number,
  ...commonFigures,
  per_deck: z.array(todayCounts.extend({ deck: text })),
  hasMore: out.flag,
};

@Injectable()
export class CardStats {
  constructor(
    private readonly stats: StatsPort,
    private readonly decks: DeckPort,
    private readonly cards: CardPort,
  ) {}

  async ofDeck(request: InputOf<typeof deckStatsInput>): Promise<OutputOf<typeof deckStatsOutput>> {
    const buckets = { ease: request.easeBuckets, intervals: request.intervalBuckets };
    const scope = await this.stats.scopeOf(request.deck);
    const deck = scope.tree.get(request.deck);
    const { figures } = await this.measure(scope, [deck], buckets);
    return { deck: deck.name, ...figures };
  }

  async ofCollection(
    request: InputOf<typeof collectionStatsInput>,
  ): Promise<OutputOf<typeof collectionStatsOutput>> {
    const buckets = { ease: request.ease_buckets, intervals: request.interval_buckets };
    const scope = await this.stats.scopeOf();
    const { tree } = scope;
    const { figures, statsOf } = await this.measure(scope, tree.roots(), buckets);
    const { page, hasMore } = pageOf(tree.all, request);
    const per_deck = page.map((deck) => {
      const total = sum(tree.withSubdecks(deck).map((member) => statsOf(member).total_in_deck));
      return { deck: deck.name, ...countsOf(total, [statsOf(deck)]) };
    });
    return { total_decks: tree.all.length, ...figures, per_deck, hasMore };
  }

  private async measure(
    scope: StatsScope,
    roots: Deck[],
    buckets: { ease: number[]; intervals: number[] },
  ): Promise<{ figures: OutputOf<typeof commonFigures>; statsOf: (deck: Deck) => DeckStats }> {
    const edges = {
      factors: buckets.ease.map((ease) => Math.round(ease * 1000)),
      intervals: buckets.intervals,
    };
    // Deck stats go first: requesting them makes Anki unbury yesterday's cards.
    const [statsOf, tally, due, withMemory] = await Promise.all([
      this.decks.stats(scope.decks),
      this.stats.cards(scope, edges),
      this.cards.find(`${scope.query} ${REVIEWS_DUE}`),
      this.cards.find(`${scope.query} prop:s>0`),
    ]);
    const eases = tally.factors.map(([factor, count]) => [factor / 1000, count] as const);
    const counts = countsOf(sum(Object.values(tally.states)), roots.map(statsOf));
    const isAtTopEdge = (histogram: Histogram, all: number[]): boolean =>
      histogram.some(([value]) => value === Math.max(...all));
    const hints = [
      (counts.new < tally.states.new || counts.review < due.length) &&
        'counts is what the daily limits leave for today. states.new is all new cards, and reviewsDue all due reviews.',
      withMemory.length > 0 &&
        'FSRS schedules these cards, so ease has no effect. findCards gives their difficulty.',
      tally.estimated &&
        'Means and medians are estimates, from a sample of each bucket. All else is exact.',
      (tally.estimated ||
        isAtTopEdge(eases, buckets.ease) ||
        isAtTopEdge(tally.intervals, buckets.intervals)) &&
        'A bucket includes its lower edge, so ">N" means N or more.',
    ];
    const figures = {
      counts,
      states: tally.states,
      reviewsDue: due.length,
      ease: distributionOf(eases, buckets.ease),
      intervals: distributionOf(tally.intervals, buckets.intervals, 'd'),
      hint: hints.filter(Boolean).join(' ') || undefined,
    };
    return { figures, statsOf };
  }
}

function countsOf(total: number, decks: DeckStats[]): z.output<typeof todayCounts> {
  const due = dueCountsOf(decks);
  return { total, ...due, other: total - due.new - due.learning - due.review };
}
