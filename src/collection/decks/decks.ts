import { Injectable } from '@nestjs/common';
import { ACTIVE } from '@/content/search';
import { pageOf, type Paging, sum } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { REVIEWS_DUE } from '../cards/card-state';
import { WriteRoad } from '../write/write-road';
import { NeededDecks } from './deck-plans';
import { DeckReader } from './deck-reader';
import type { Deck } from './deck-tree';

interface ListedStats {
  deck_id: number;
  name: string;
  new_count: number;
  learn_count: number;
  review_count: number;
  total_new: number;
  total_cards: number;
}

interface DeckList {
  decks: { name: string; stats?: ListedStats }[];
  total: number;
  hasMore: boolean;
  summary?: Record<
    | 'total_cards'
    | 'new_cards'
    | 'learning_cards'
    | 'review_cards'
    | 'total_new'
    | 'total_reviews_due',
    number
  >;
  hint?: string;
}

interface CreatedDeck {
  deckId: number | null;
  deckName: string;
  created: boolean;
  exists?: boolean;
}

@Injectable()
export class Decks {
  constructor(
    private readonly reader: DeckReader,
    private readonly cards: CardReader,
    private readonly road: WriteRoad,
  ) {}

  async list(request: Paging & { includeStats?: boolean }): Promise<DeckList> {
    const tree = await this.reader.tree();
    const { page, hasMore } = pageOf(tree.all, request);
    const total = tree.all.length;
    if (!request.includeStats) return { decks: page.map(({ name }) => ({ name })), total, hasMore };

    const [statsOf, newIn, due] = await Promise.all([
      this.reader.stats(tree.all),
      this.cards.countByDeck(`is:new ${ACTIVE}`, tree.all),
      this.cards.find(REVIEWS_DUE),
    ]);
    const describe = (deck: Deck): ListedStats => {
      const { new_count, learn_count, review_count } = statsOf(deck);
      const family = tree.withSubdecks(deck);
      return {
        deck_id: deck.id,
        name: deck.name,
        new_count,
        learn_count,
        review_count,
        total_new: sum(family.map(newIn)),
        total_cards: sum(family.map((member) => statsOf(member).total_in_deck)),
      };
    };
    const roots = tree.roots().map(describe);
    const summary = {
      total_cards: sum(roots.map((root) => root.total_cards)),
      new_cards: sum(roots.map((root) => root.new_count)),
      learning_cards: sum(roots.map((root) => root.learn_count)),
      review_cards: sum(roots.map((root) => root.review_count)),
      total_new: sum(roots.map((root) => root.total_new)),
      total_reviews_due: due.length,
    };
    const isLimited = summary.new_cards < summary.total_new || summary.review_cards < due.length;
    return {
      decks: page.map((deck) => ({ name: deck.name, stats: describe(deck) })),
      total,
      hasMore,
      summary,
      hint: isLimited
        ? 'The new and review counts are what the daily limits leave for today. The totals ignore the limits.'
        : undefined,
    };
  }

  async create(wanted: string, dryRun?: boolean): Promise<CreatedDeck> {
    const report = await this.road.run(
      async () => {
        const needed = new NeededDecks(await this.reader.tree());
        const name = needed.nameFor(wanted, true);
        const changes = needed.changesFor([name]);
        if (changes.length > 0) await this.reader.refuseFiltered(needed.tree, [name]);
        return { summary: `Create the deck ${name}`, changes, tree: needed.tree };
      },
      { dryRun },
    );

    const created = report.plan.changes.at(-1);
    if (created && dryRun) return { deckId: null, deckName: created.after.name, created: true };
    const { id, name } = created ? report.confirmed(created) : report.plan.tree.get(wanted);
    return { deckId: id, deckName: name, created: !!created, exists: created ? undefined : true };
  }
}
