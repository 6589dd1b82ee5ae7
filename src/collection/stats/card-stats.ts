import { Injectable } from '@nestjs/common';
import type { DeckStats } from '@/anki/replies';
import { pageOf, type Paging, sum } from '@/core/lists';
import { DeckReader, dueCountsOf } from '../decks/deck-reader';
import type { Deck } from '../decks/deck-tree';
import { type Distribution, distributionOf } from './distribution';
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
  ease: Distribution;
  intervals: Distribution;
  hint?: string;
}

@Injectable()
export class CardStats {
  constructor(
    private readonly tallies: Tallies,
    private readonly decks: DeckReader,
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
    const [statsOf, tally] = await Promise.all([
      this.decks.stats(scope.decks),
      this.tallies.cards(scope, edges),
    ]);
    const eases = tally.factors.map(([factor, count]) => [factor / 1000, count] as const);
    const figures = {
      counts: countsOf(sum(Object.values(tally.states)), roots.map(statsOf)),
      states: tally.states,
      ease: distributionOf(eases, buckets.ease),
      intervals: distributionOf(tally.intervals, buckets.intervals, 'd'),
      hint: tally.estimated
        ? 'Means and medians are estimates, from a sample of each bucket. All else is exact.'
        : undefined,
    };
    return { figures, statsOf };
  }
}

function countsOf(total: number, decks: DeckStats[]): Counts {
  const due = dueCountsOf(decks);
  return { total, ...due, other: total - due.new - due.learning - due.review };
}
