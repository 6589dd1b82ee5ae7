import { Injectable } from '@nestjs/common';
import type { DeckStats } from '@/anki/client/actions/replies';
import type { Deck, DeckTree } from '@/anki/ports/deck-tree';
import { buriesSiblings, DeckPort, type DueCounts, dueCountsOf } from '@/anki/ports/decks';
import { type DeckQueue, StudyPort } from '@/anki/ports/study';
import { sum } from '@/core/lists';
import { Round, type Scope } from './round';

/** Beyond the cards that are asked for, so that a quiz does not soon need another round. */
const SPARE_CARDS = 20;
const EVERY_KIND: Scope = { includeNew: true, includeLearning: true };

export interface BuiltRound {
  round: Round;
  counts: DueCounts;
}

/** Builds today's queue. Ordering a deck's cards is slow, so decks that come much later are only counted. */
@Injectable()
export class RoundBuilder {
  constructor(
    private readonly study: StudyPort,
    private readonly decks: DeckPort,
  ) {}

  /** The round lists at least `wanted` cards, if there are that many. */
  async build(scope: Scope, wanted: number): Promise<BuiltRound> {
    const tree = await this.decks.tree();
    const roots = tree.roots(scope.deck);
    // Deck stats go first: requesting them makes Anki unbury yesterday's cards.
    const stats = this.decks.stats(tree.family(scope.deck));

    const needsOrder = async (deck: Deck, ahead: Deck[]): Promise<boolean> => {
      const [statsOf, areExact] = await Promise.all([
        stats,
        ahead.length > 0 && this.countsAreExact(deck, tree),
      ]);
      if (cardsIn([statsOf(deck)], EVERY_KIND) === 0) return false;
      return !areExact || cardsIn(ahead.map(statsOf), scope) < wanted + SPARE_CARDS;
    };
    const queueOf = async (deck: Deck, place: number): Promise<DeckQueue | number> => {
      const isNeeded = needsOrder(deck, roots.slice(0, place));
      const request = { tree, stats, includeNew: scope.includeNew, isNeeded };
      const [queue] = await Promise.all([this.study.queueOf(deck, request), isNeeded]);
      return queue ?? cardsIn([(await stats)(deck)], scope);
    };
    const [statsOf, queues] = await Promise.all([stats, Promise.all(roots.map(queueOf))]);

    const round = new Round(scope, queues, scope.deck === undefined ? undefined : roots[0]?.id);
    // Burying has left the first decks with far fewer cards than their counts.
    if (round.unlisted > 0 && round.cardIds().length < wanted) return this.build(scope, Infinity);
    return { round, counts: dueCountsOf(roots.map(statsOf)) };
  }

  /** The deck list's counts ignore burying. Cards in a filtered deck are buried by their home decks' presets. */
  private async countsAreExact(root: Deck, tree: DeckTree): Promise<boolean> {
    const presets = await Promise.all(
      tree.withSubdecks(root).map((deck) => this.decks.config(deck)),
    );
    return !presets.some((preset) => preset.dyn || buriesSiblings(preset));
  }
}

function cardsIn(decks: DeckStats[], { includeNew, includeLearning }: Scope): number {
  const counts = dueCountsOf(decks);
  return sum([counts.review, includeNew ? counts.new : 0, includeLearning ? counts.learning : 0]);
}
