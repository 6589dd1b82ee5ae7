import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Deck } from '@/anki/ports/deck-tree';
import { DeckPort } from '@/anki/ports/decks';
import { WriteRunner } from '@/changes/write-runner';
import { pageOf, sum } from '@/core/lists';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { NeededDecks } from './needed-decks';

const listedStats = z.object({
  deck_id: out.number,
  name: z.string(),
  new_count: out.number,
  learn_count: out.number,
  review_count: out.number,
  total_new: out.number,
  total_cards: out.number,
});

export const listDecksInput = {
  includeStats: param.flag,
  limit: param.limit(300, 1000),
  offset: param.offset,
};
export const listDecksOutput = {
  decks: z.array(z.object({ name: out.text, stats: listedStats.optional() })),
  total: out.number,
  hasMore: z.boolean(),
  summary: z
    .object({
      total_cards: out.number,
      new_cards: out.number,
      learning_cards: out.number,
      review_cards: out.number,
      total_new: out.number,
      total_reviews_due: out.number,
    })
    .optional(),
};

export const createDeckOutput = {
  deckId: out.number.nullable(),
  deckName: z.string(),
  created: z.boolean(),
  exists: z.boolean().optional(),
};

@Injectable()
export class Decks {
  constructor(
    private readonly reader: DeckPort,
    private readonly runner: WriteRunner,
  ) {}

  async list(request: InputOf<typeof listDecksInput>): Promise<OutputOf<typeof listDecksOutput>> {
    const overview = request.includeStats ? await this.reader.overview() : undefined;
    const tree = overview?.tree ?? (await this.reader.tree());
    const { page, hasMore } = pageOf(tree.all, request);
    const total = tree.all.length;
    if (!overview) return { decks: page.map(({ name }) => ({ name })), total, hasMore };

    const { statsOf, newIn, reviewsDue } = overview;
    const describe = (deck: Deck): z.output<typeof listedStats> => {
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
      total_reviews_due: reviewsDue,
    };
    const isLimited = summary.new_cards < summary.total_new || summary.review_cards < reviewsDue;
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

  async create(wanted: string, dryRun?: boolean): Promise<OutputOf<typeof createDeckOutput>> {
    const report = await this.runner.run(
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
