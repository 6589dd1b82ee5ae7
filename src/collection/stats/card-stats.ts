import { Injectable } from '@nestjs/common';
import type { DeckStats } from '@/anki/replies';
import { pageOf, type Paging, sum } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { REVIEWS_DUE } from '../cards/card-state';
import { DeckReader, dueCountsOf } from '../decks/deck-reader';
import type { Deck } from '../decks/deck-tree';
import { type Distribution, distributionOf, type Histogram } from './distribution';
import { Tallies } from './tallies';
import type { Scope, States } from './tally';

export interface Buckets {
  ease: number[];
  intervals: number[];
}

/** What can be studied today under the daily limits. `other` is the rest of `total`. */
type Counts = Record<'total' | 'new' | 'learning' | 'review' | 'other', number>;

interface Figures {
  counts: Counts;
  states: States;
  /** Today's and the overdue ones, whatever the daily limits. */
  reviewsDue: number;
  ease: Distribution;
  intervals: Distribution;
  hint?: string;
}

@Injectable()
export class CardStats {
  constructor(
    private readonly tallies: Tallies,
    private readonly decks: DeckReader,
    private readonly cards: CardReader,
  ) {}

  async ofDeck(name: string, buckets: Buckets): Promise<Figures & { deck: string }> {
    const scope = await this.tallies.scopeOf(name);
    const deck = scope.tree.get(name);
    const { figures } = await this.measure(scope, [deck], buckets);
    return { deck: deck.name, ...figures };
  }

  async ofCollection(
    buckets: Buckets,
    paging: Paging,
  ): Promise<
    Figures & { total_decks: number; per_deck: (Counts & { deck: string })[]; hasMore: boolean }
  > {
    const scope = await this.tallies.scopeOf();
    const { tree } = scope;
    const { figures, statsOf } = await this.measure(scope, tree.roots(), buckets);
    const { page, hasMore } = pageOf(tree.all, paging);
    const per_deck = page.map((deck) => {
      const total = sum(tree.withSubdecks(deck).map((member) => statsOf(member).total_in_deck));
      return { deck: deck.name, ...countsOf(total, [statsOf(deck)]) };
    });
    return { total_decks: tree.all.length, ...figures, per_deck, hasMore };
  }

  private async measure(
    scope: Scope,
    roots: Deck[],
    buckets: Buckets,
  ): Promise<{ figures: Figures; statsOf: (deck: Deck) => DeckStats }> {
    const edges = {
      factors: buckets.ease.map((ease) => Math.round(ease * 1000)),
      intervals: buckets.intervals,
    };
    // The deck list goes first: asking for it brings back the cards that were buried yesterday.
    const [statsOf, tally, due, withMemory] = await Promise.all([
      this.decks.stats(scope.decks),
      this.tallies.cards(scope, edges),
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

function countsOf(total: number, decks: DeckStats[]): Counts {
  const due = dueCountsOf(decks);
  return { total, ...due, other: total - due.new - due.learning - due.review };
}
