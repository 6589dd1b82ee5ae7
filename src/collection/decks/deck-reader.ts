import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import type { DeckConfig, DeckStats } from '@/anki/replies';
import { Failure, invalid } from '@/core/failure';
import { sum } from '@/core/lists';
import { type Deck, DeckTree, lineageOf } from './deck-tree';

/** What can be studied today under the daily limits, as Anki's deck list shows it. */
export interface DueCounts {
  new: number;
  learning: number;
  review: number;
}

const EMPTY: DeckStats = { new_count: 0, learn_count: 0, review_count: 0, total_in_deck: 0 };

@Injectable()
export class DeckReader {
  constructor(private readonly anki: AnkiClient) {}

  /** Never cached: asking for the statistics of a deck that was just deleted would bring it back. */
  async tree(): Promise<DeckTree> {
    return new DeckTree(await this.anki.call('deckNamesAndIds'));
  }

  /** Due counts include subdecks; `total_in_deck` does not. */
  async stats(decks: readonly Deck[]): Promise<(deck: Deck) => DeckStats> {
    const byId = await this.anki.call('getDeckStats', { decks: decks.map(({ name }) => name) });
    // Anki leaves an empty Default deck out.
    return ({ id }) => byId[id] ?? EMPTY;
  }

  async dueCounts(roots: readonly Deck[]): Promise<DueCounts> {
    return dueCountsOf(roots.map(await this.stats(roots)));
  }

  async config({ name }: Pick<Deck, 'name'>): Promise<DeckConfig> {
    const config = await this.anki.call('getDeckConfig', { deck: name });
    if (!config) throw new Failure('notFound', `The deck "${name}" has just been removed.`);
    return config;
  }

  /** Anki puts cards meant for a filtered deck in Default, and moving them there corrupts them. */
  async refuseFiltered(tree: DeckTree, names: readonly string[]): Promise<void> {
    const nearest = names.flatMap(
      (name) =>
        lineageOf(name)
          .map((level) => tree.find(level))
          .findLast(Boolean) ?? [],
    );
    const configs = await Promise.all(nearest.map((deck) => this.config(deck)));
    const filtered = nearest.find((_, index) => configs[index]?.dyn);
    if (filtered) {
      throw invalid(
        `"${filtered.name}" is a filtered deck, which only borrows cards from others.`,
        'Name a normal deck.',
      );
    }
  }
}

export function dueCountsOf(decks: readonly DeckStats[]): DueCounts {
  return {
    new: sum(decks.map((deck) => deck.new_count)),
    learning: sum(decks.map((deck) => deck.learn_count)),
    review: sum(decks.map((deck) => deck.review_count)),
  };
}
