import { currentJob } from '@/core/job';
import { inDecks } from '@/text/search';
import type { Review } from '../../client/actions/replies';
import type { AnkiClient } from '../../client/client';
import { type AnkiDay, DAY_MS } from '../../ports/anki-day';
import type { CardPort } from '../../ports/cards';
import type { Deck } from '../../ports/deck-tree';
import type { DeckPort } from '../../ports/decks';
import { maturityOf, type ReviewGroup, type StatsScope } from '../../ports/stats';

/** A deck's log is read in one call. Above this value of cards × days, that could freeze Anki for a second. */
const MAX_CARD_DAYS = 2_000_000;

/** Reads the review log over classic AnkiConnect. */
export class ReadReviews {
  constructor(
    private readonly anki: AnkiClient,
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
  ) {}

  async tally(scope: StatsScope, today: AnkiDay, days: number): Promise<ReviewGroup[]> {
    const rated = `prop:rated>${-days}`;
    const [statsOf, borrowed] = await Promise.all([
      this.decks.stats(scope.decks),
      scope.query ? this.cards.find(`${scope.query} deck:filtered ${rated}`) : [],
    ]);
    const load = (deck: Deck): number => statsOf(deck).total_in_deck * Math.min(days, 1000);
    const large = scope.decks.filter((deck) => load(deck) > MAX_CARD_DAYS);
    const others = scope.decks.filter((deck) => load(deck) > 0 && !large.includes(deck));
    const inLargeDecks =
      large.length > 0 ? await this.cards.find(`${inDecks(large)} ${rated}`) : [];

    const startID = today.endsAt - days * DAY_MS - 1;
    // Reviews of a card in a filtered deck also appear in that deck's log, and must count once.
    const counted = new Set([...borrowed, ...inLargeDecks]);
    const tally = new ReviewTally(today, days);
    for (const log of (await this.cards.logs([...counted])).values()) {
      for (const review of log) tally.add(review);
    }
    for (const batch of batchesOf(others, load)) {
      const logs = await Promise.all(
        batch.map(({ name }) => this.anki.call('cardReviews', { deck: name, startID })),
      );
      for (const log of logs) {
        for (const [id, cardId, , ease, , lastIvl, factor, time, type] of log) {
          if (!counted.has(cardId)) tally.add({ id, ease, lastIvl, factor, time, type });
        }
      }
    }
    return [...tally.groups.values()];
  }
}

/** Groups reviews as they come, since a month of them can be a hundred thousand. */
class ReviewTally {
  readonly groups = new Map<number, ReviewGroup>();

  constructor(
    private readonly today: AnkiDay,
    private readonly days: number,
  ) {}

  add(review: Omit<Review, 'ivl'>): void {
    const daysAgo = this.today.daysSince(review.id);
    if (daysAgo < 0 || daysAgo >= this.days) return;
    const { ease, type, time } = review;
    const [factor, lastIvl] = [Math.sign(review.factor), maturityOf(review.lastIvl)];
    const key = (((daysAgo * 8 + ease) * 8 + type) * 2 + factor) * 32 + lastIvl;
    let group = this.groups.get(key);
    if (!group)
      this.groups.set(key, (group = { daysAgo, ease, type, factor, lastIvl, count: 0, time: 0 }));
    group.count += 1;
    group.time += time;
  }
}

function* batchesOf(decks: Deck[], load: (deck: Deck) => number): Generator<Deck[]> {
  let batch: Deck[] = [];
  let total = 0;
  for (const deck of decks) {
    if (total + load(deck) > MAX_CARD_DAYS) {
      yield batch;
      currentJob().signal?.throwIfAborted();
      [batch, total] = [[], 0];
    }
    batch.push(deck);
    total += load(deck);
  }
  yield batch;
}
