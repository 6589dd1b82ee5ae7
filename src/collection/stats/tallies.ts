import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { inDecks } from '@/content/search';
import { stateOf } from '../cards/card-state';
import { DeckReader } from '../decks/deck-reader';
import type { AnkiDay } from '../study/anki-day';
import { SearchedCards } from './classic/searched-cards';
import { ReadReviews } from './classic/read-reviews';
import type { CardTally, Edges, ReviewGroup, Scope } from './tally';

/** Counts of cards and reviews: from Anki's database where the backend offers that, else from searches. */
@Injectable()
export class Tallies {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly decks: DeckReader,
    private readonly searchedCards: SearchedCards,
    private readonly readReviews: ReadReviews,
  ) {}

  async scopeOf(deck?: string): Promise<Scope> {
    const tree = await this.decks.tree();
    const decks = tree.family(deck);
    return { tree, decks, query: deck === undefined ? '' : inDecks(decks) };
  }

  async cards(scope: Scope, edges: Edges): Promise<CardTally> {
    if (!(await this.capabilities.has('engine.tallyCards')))
      return this.searchedCards.tally(scope, edges);

    const { states: groups, ...histograms } = await this.anki.call(
      'engine.tallyCards',
      references(scope),
    );
    const states = { new: 0, learning: 0, review: 0, suspended: 0, buried: 0 };
    for (const group of groups) {
      const state = stateOf(group);
      states[state === 'relearning' ? 'learning' : state] += group.count;
    }
    return { states, ...histograms };
  }

  /** The answers of the last `days` days, today included. Manual reschedules are not among them. */
  async reviews(scope: Scope, today: AnkiDay, days: number): Promise<ReviewGroup[]> {
    const groups = (await this.capabilities.has('engine.tallyReviews'))
      ? await this.anki.call('engine.tallyReviews', { ...references(scope), days })
      : await this.readReviews.tally(scope, today, days);
    return groups.filter(({ ease }) => ease > 0);
  }
}

function references({ decks }: Scope): { decks: { id: string }[] } {
  return { decks: decks.map(({ id }) => ({ id: String(id) })) };
}
