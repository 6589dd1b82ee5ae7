import { ACTIVE, inDecks } from '@/text/search';
import { CardQueue, type CardValues, type DeckStats } from '../../client/actions/replies';
import { cardIdsOf } from '../../ports/batch';
import type { CardPort } from '../../ports/cards';
import { type Deck, isWithin } from '../../ports/deck-tree';
import { buriesSiblings, type DeckPort } from '../../ports/decks';
import type { DeckQueue, QueueEntry, QueueRequest } from '../../ports/study';
import type { DueReviews } from './due-reviews';
import { type Candidate, type DeckRules, Gatherer } from './gatherer';
import { lowestFirst } from './lowest-first';
import { byDueDay, byDueTime, byPosition, mix } from './order';
import { BY_DUE_DATE, reviewOrderOf } from './review-orders';

const NewSort = { byTemplate: 0, asGathered: 1 } as const;

/** In all decks, since Anki reads the whole table of cards several times as fast as it does deck by deck. */
const LEARNING_OR_BORROWED = '(is:learn prop:due<=0) or (deck:filtered is:due)';

export function dueIn(decks: readonly Deck[]): string {
  return `${inDecks(decks)} is:due`;
}

/**
 * Anki's queue, worked out from searches and the deck list, since classic AnkiConnect shows the
 * real one only in the user's own window. For new cards it follows the default options.
 */
export class ClassicQueue {
  constructor(
    private readonly decks: DeckPort,
    private readonly cards: CardPort,
    private readonly reviews: DueReviews,
  ) {}

  async queueOf(root: Deck, request: QueueRequest): Promise<DeckQueue | undefined> {
    const { tree, stats, includeNew } = request;
    const family = tree.withSubdecks(root);
    const [statsOf, config, configs, allLearning, dueIds, isNeeded] = await Promise.all([
      stats,
      this.decks.config(root),
      Promise.all(family.map((deck) => this.decks.config(deck))),
      this.cards.find(LEARNING_OR_BORROWED),
      this.cards.find(dueIn(family)),
      request.isNeeded,
    ]);
    if (!isNeeded) return undefined;

    const order = await reviewOrderOf(
      config.reviewOrder,
      async () => (await this.cards.among(dueIds, 'prop:s>0')).size > 0,
    );
    const deckNames = family.map(({ name }) => name);
    const withNotes = configs.some(buriesSiblings);
    const inOrder = (ids: number[], wanted: number): AsyncGenerator<Candidate[]> =>
      this.reviews.inOrder(wanted > 0 ? ids : [], { order, deckNames, wanted, withNotes });

    const isLearning = new Set(allLearning);
    const reviewIds = dueIds.filter((id) => !isLearning.has(id));
    const reviewBatches = inOrder(reviewIds, statsOf(root).review_count);
    const [inLearning, firstReviews] = await Promise.all([
      this.cards.among(allLearning, inDecks(family)).then((ids) => this.read([...ids], root)),
      reviewBatches.next(),
    ]);

    const { learning, preview, dayLearning, review } = CardQueue;
    const timed = byDueTime(
      inLearning.filter(({ queue }) => queue === learning || queue === preview),
    );
    const due = new Set(dueIds);
    const dueSoon = timed.filter(({ cardId }) => due.has(cardId));

    const rules = family.map(({ name }, index): [string, DeckRules] => {
      const remaining = remainingIn(name, statsOf(family[index] as Deck), dueSoon);
      return [name, { config: configs[index] ?? config, remaining }];
    });
    const gatherer = new Gatherer(new Map(rules));
    const hasFiltered = configs.some(({ dyn }) => dyn);

    const gatherFrom = async (
      batches: AsyncGenerator<Candidate[]>,
      kind: 'review' | 'dayLearning',
    ): Promise<void> => {
      while (gatherer.remaining(root.name, kind) > 0) {
        const batch = await batches.next();
        if (batch.done) return;
        gatherer.gather(batch.value, kind);
      }
    };

    timed.forEach((card) => gatherer.markSeen(card));
    const interday = inLearning.filter(({ queue }) => queue === dayLearning);
    // These cards are read already, so the usual order costs no request.
    if (order === BY_DUE_DATE) gatherer.gather(byDueDay(interday), 'dayLearning');
    else
      await gatherFrom(
        inOrder(cardIdsOf(interday), gatherer.remaining(root.name, 'dayLearning')),
        'dayLearning',
      );
    // A filtered deck gives its cards a `due` that sorts before all others.
    gatherer.gather(byDueDay(inLearning.filter(({ queue }) => queue === review)), 'review');
    if (!firstReviews.done) gatherer.gather(firstReviews.value, 'review');
    await gatherFrom(reviewBatches, 'review');
    const filled = family.filter((deck) => statsOf(deck).total_in_deck > 0);
    if (includeNew) await this.gatherNew(filled, gatherer, hasFiltered);

    const { gathered } = gatherer;
    if (config.newSortOrder !== NewSort.asGathered)
      gathered.new.sort((a, b) => (a.ord ?? 0) - (b.ord ?? 0));
    const reviews = mix(
      entries(gathered.review, 'review'),
      entries(gathered.dayLearning, 'dayLearning'),
      config.interdayLearningMix,
    );
    const main = mix(reviews, entries(gathered.new, 'new'), config.newMix);

    const dated = [...gathered.review, ...gathered.dayLearning];
    const followsOptions =
      (!order.isApproximate || dated.length === 0) &&
      (gathered.new.length === 0 ||
        (config.newGatherPriority === 0 && config.newSortOrder <= NewSort.asGathered));
    // Deck counts ignore burying. Slots that it frees go to later queues, up to limits we cannot read.
    const limitsHold =
      gatherer.remaining(root.name, 'dayLearning') <= 0 &&
      (!includeNew || gatherer.remaining(root.name, 'review') <= 0);
    const now = Date.now() / 1000;
    const dueNow = dueSoon.filter((card) => card.due <= now);
    const dueLater = dueSoon.filter((card) => card.due > now);
    return {
      deck: root,
      entries: [...entries(dueNow, 'learning'), ...main, ...entries(dueLater, 'learning')],
      exact:
        followsOptions && limitsHold && !hasFiltered && dated.every(({ mod }) => mod !== undefined),
    };
  }

  /** Deck by deck, by position. With a filtered deck all cards are read, since searches see only old positions. */
  private async gatherNew(decks: Deck[], gatherer: Gatherer, hasFiltered: boolean): Promise<void> {
    const remaining = ({ name }: Deck): number => gatherer.remaining(name, 'new');
    const open = decks.filter((deck) => remaining(deck) > 0);
    const queryFor = (deck: Deck): string => `${inDecks([deck])} is:new ${ACTIVE}`;
    const found = await Promise.all(open.map((deck) => this.cards.find(queryFor(deck))));

    for (const [index, deck] of open.entries()) {
      if (remaining(deck) <= 0) continue;
      for await (const batch of lowestFirst({
        ids: found[index] ?? [],
        wanted: hasFiltered ? Infinity : remaining(deck),
        upTo: ({ due }) => this.cards.find(`${queryFor(deck)} prop:pos<=${due}`),
        read: (some) => this.read(some, deck),
      })) {
        const own = batch.filter(
          (card) => card.deckName === deck.name && card.queue === CardQueue.new,
        );
        gatherer.gather(byPosition(own), 'new');
        if (remaining(deck) <= 0) break;
      }
    }
  }

  /** A search by deck also finds its cards that are in a filtered deck, so those are dropped. */
  private async read(ids: number[], deck: Deck): Promise<CardValues[]> {
    return (await this.cards.values(ids)).filter(({ deckName }) => isWithin(deckName, deck.name));
  }
}

/** The deck list's counts serve as the limits: they account for presets, overrides and today's reviews. */
function remainingIn(
  deckName: string,
  stats: DeckStats,
  dueSoon: CardValues[],
): DeckRules['remaining'] {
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
