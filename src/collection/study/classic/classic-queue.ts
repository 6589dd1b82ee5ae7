import { Injectable } from '@nestjs/common';
import { type CardValues, CardQueue, type DeckStats } from '@/anki/replies';
import { ACTIVE, inDecks } from '@/content/search';
import { CardReader } from '../../cards/card-reader';
import { DeckReader } from '../../decks/deck-reader';
import { type Deck, isWithin } from '../../decks/deck-tree';
import type { DeckQueue, QueueEntry, QueueRequest, QueueSource } from '../queue';
import { DueReviews } from './due-reviews';
import { type Candidate, type DeckRules, Gatherer } from './gatherer';
import { lowestFirst } from './lowest-first';
import { byDueDay, byDueTime, byPosition, mix } from './order';
import { BY_DUE_DATE, reviewOrderOf } from './review-orders';

const NewSort = { byTemplate: 0, asGathered: 1 } as const;

/**
 * Anki's queue, worked out from searches and the deck list, since classic AnkiConnect shows the
 * real one only in the user's own window. For new cards it follows the default options.
 */
@Injectable()
export class ClassicQueue implements QueueSource {
  constructor(
    private readonly decks: DeckReader,
    private readonly cards: CardReader,
    private readonly reviews: DueReviews,
  ) {}

  async queueOf(root: Deck, { tree, stats, includeNew }: QueueRequest): Promise<DeckQueue> {
    const family = tree.withSubdecks(root);
    const within = inDecks(family);
    const learningQuery = '(is:learn prop:due<=0) or (deck:filtered is:due)';
    const [statsOf, config, configs, learningIds, dueIds] = await Promise.all([
      stats,
      this.decks.config(root),
      Promise.all(family.map((deck) => this.decks.config(deck))),
      this.cards.find(`${within} (${learningQuery})`),
      this.cards.find(`${within} is:due`),
    ]);

    const { learning, preview, dayLearning, review } = CardQueue;
    const inLearning = await this.read(learningIds, root);
    const timed = byDueTime(
      inLearning.filter(({ queue }) => queue === learning || queue === preview),
    );
    const due = new Set(dueIds);
    const dueSoon = timed.filter(({ cardId }) => due.has(cardId));

    const rules = family.map(({ name }, index): [string, DeckRules] => {
      const room = roomIn(name, statsOf(family[index] as Deck), dueSoon);
      return [name, { config: configs[index] ?? config, room }];
    });
    const gatherer = new Gatherer(new Map(rules));
    const hasFiltered = configs.some(({ dyn }) => dyn);

    const order = await reviewOrderOf(
      config.reviewOrder,
      async () => (await this.cards.among(dueIds, 'prop:s>0')).size > 0,
    );
    const deckNames = family.map(({ name }) => name);
    const gather = async (ids: number[], kind: 'review' | 'dayLearning'): Promise<void> => {
      const room = (): number => gatherer.room(root.name, kind);
      if (room() <= 0) return;
      const request = { order, deckNames, wanted: room(), withNotes: gatherer.buries };
      for await (const batch of this.reviews.inOrder(ids, request)) {
        gatherer.offer(batch, kind);
        if (room() <= 0) return;
      }
    };

    timed.forEach((card) => gatherer.meet(card));
    const interday = inLearning.filter(({ queue }) => queue === dayLearning);
    // These cards are read already, so the usual order costs no request.
    if (order === BY_DUE_DATE) gatherer.offer(byDueDay(interday), 'dayLearning');
    else
      await gather(
        interday.map(({ cardId }) => cardId),
        'dayLearning',
      );
    // A filtered deck gives its cards a `due` before all others.
    gatherer.offer(byDueDay(inLearning.filter(({ queue }) => queue === review)), 'review');
    const met = new Set(learningIds);
    await gather(
      dueIds.filter((id) => !met.has(id)),
      'review',
    );
    const filled = family.filter((deck) => statsOf(deck).total_in_deck > 0);
    if (includeNew) await this.gatherNew(filled, gatherer, hasFiltered);

    const { taken } = gatherer;
    if (config.newSortOrder !== NewSort.asGathered)
      taken.new.sort((a, b) => (a.ord ?? 0) - (b.ord ?? 0));
    const seen = mix(
      entries(taken.review, 'review'),
      entries(taken.dayLearning, 'dayLearning'),
      config.interdayLearningMix,
    );
    const main = mix(seen, entries(taken.new, 'new'), config.newMix);

    const dated = [...taken.review, ...taken.dayLearning];
    const followsOptions =
      (!order.isRough || dated.length === 0) &&
      (taken.new.length === 0 ||
        (config.newGatherPriority === 0 && config.newSortOrder <= NewSort.asGathered));
    // The deck list ignores burying. Room that it frees goes to later kinds, up to limits we cannot see.
    const limitsHold =
      gatherer.room(root.name, 'dayLearning') <= 0 &&
      (!includeNew || gatherer.room(root.name, 'review') <= 0);
    const now = Date.now() / 1000;
    return {
      deck: root,
      entries: [
        ...entries(
          dueSoon.filter((card) => card.due <= now),
          'learning',
        ),
        ...main,
        ...entries(
          dueSoon.filter((card) => card.due > now),
          'learning',
        ),
      ],
      exact:
        followsOptions && limitsHold && !hasFiltered && dated.every(({ mod }) => mod !== undefined),
    };
  }

  /** Deck by deck, by position. Searches see a filtered deck's cards by their old ones, so cannot narrow them. */
  private async gatherNew(decks: Deck[], gatherer: Gatherer, hasFiltered: boolean): Promise<void> {
    const room = ({ name }: Deck): number => gatherer.room(name, 'new');
    const open = decks.filter((deck) => room(deck) > 0);
    const queryFor = (deck: Deck): string => `${inDecks([deck])} is:new ${ACTIVE}`;
    const found = await Promise.all(open.map((deck) => this.cards.find(queryFor(deck))));

    for (const [index, deck] of open.entries()) {
      if (room(deck) <= 0) continue;
      for await (const batch of lowestFirst({
        ids: found[index] ?? [],
        wanted: hasFiltered ? Infinity : room(deck),
        upTo: ({ due }) => this.cards.find(`${queryFor(deck)} prop:pos<=${due}`),
        read: (some) => this.read(some, deck),
      })) {
        const own = batch.filter(
          (card) => card.deckName === deck.name && card.queue === CardQueue.new,
        );
        gatherer.offer(byPosition(own), 'new');
        if (room(deck) <= 0) break;
      }
    }
  }

  /** A search by deck also finds cards that are away in a filtered deck. */
  private async read(ids: number[], deck: Deck): Promise<CardValues[]> {
    return (await this.cards.values(ids)).filter(({ deckName }) => isWithin(deckName, deck.name));
  }
}

/** The deck list's counts serve as the limits: they already hold presets, overrides and today's work. */
function roomIn(deckName: string, stats: DeckStats, dueSoon: CardValues[]): DeckRules['room'] {
  const timed = dueSoon.filter((card) => isWithin(card.deckName, deckName));
  return {
    new: stats.new_count,
    review: stats.review_count,
    dayLearning: stats.learn_count - timed.length,
  };
}

function entries(cards: readonly Candidate[], queue: QueueEntry['queue']): QueueEntry[] {
  return cards.map(({ cardId, due, reps }) => ({ cardId, queue, due, reps }));
}
