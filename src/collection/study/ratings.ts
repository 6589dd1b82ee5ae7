import { Injectable } from '@nestjs/common';
import { type CardInfo, CardQueue } from '@/anki/replies';
import { currentJob } from '@/core/job';
import { CardReader } from '../cards/card-reader';
import { DueDates } from '../cards/due-dates';
import { isPreview } from '../stats/retention';
import { unknownIds } from '../unknown-ids';
import type { RatingChange, Seen } from '../write/change';
import { afterWrite } from '../write/report';
import type { AnkiDay } from './anki-day';
import { cannotRate, type CardVersion, type Obstacle, obstacleTo } from './card-version';
import type { Showing } from './shown-cards';

const RATING_NAMES = ['Again', 'Hard', 'Good', 'Easy'];

export interface Rated {
  cardId: number;
  rating: number;
  ratingDescription: string;
  nextReview: { interval: number; due: number; factor: number; date: string | null };
}

/** Which cards may be rated, and what came of it. Anki takes any, and would unsuspend one or stretch its interval. */
@Injectable()
export class Ratings {
  constructor(
    private readonly cards: CardReader,
    private readonly dueDates: DueDates,
  ) {}

  async plan(cardId: number, rating: number, showing: Showing = {}): Promise<RatingChange> {
    const { version, milliseconds } = showing;
    const [{ reps }, logOf] = await Promise.all([
      this.studyable(cardId, version),
      this.cards.reviews([cardId]),
    ]);
    const reviewIds = logOf(cardId).map(({ id }) => id);
    return { kind: 'rating', cardId, before: { reviewIds, reps }, after: { rating, milliseconds } };
  }

  /** The card as it is now, and what would keep a rating of it from being recorded. */
  async inspect(
    cardId: number,
    shown?: CardVersion,
  ): Promise<{ card?: CardInfo; obstacle?: Obstacle }> {
    const [[card], isDue] = await Promise.all([
      this.cards.read([cardId]),
      this.cards.matches(cardId, 'is:due'),
    ]);
    return { card, obstacle: card ? obstacleTo(card, isDue, shown) : 'deleted' };
  }

  /** The card, or a failure that says why it cannot be studied now. */
  async studyable(cardId: number, shown?: CardVersion): Promise<CardInfo> {
    const { card, obstacle } = await this.inspect(cardId, shown);
    if (!card) throw shown ? cannotRate(cardId, 'deleted') : unknownIds('card', [cardId]);
    if (obstacle) throw cannotRate(cardId, obstacle);
    return card;
  }

  async describe(seen: Seen<RatingChange>, today?: AnkiDay): Promise<Rated> {
    const { cardId, interval, due, factor, queue } = seen.card;
    if (queue === CardQueue.suspended)
      currentJob().warn('Anki has suspended this card as a leech.');
    return {
      cardId,
      rating: seen.review.ease,
      ratingDescription: RATING_NAMES[seen.review.ease - 1] ?? '',
      nextReview: { interval, due, factor, date: (await this.nextDate(seen, today)) ?? null },
    };
  }

  private async nextDate(
    { card, review }: Seen<RatingChange>,
    today?: AnkiDay,
  ): Promise<string | undefined> {
    if (card.queue <= CardQueue.new) return undefined;
    // A preview leaves the card's own date as it was.
    if (isPreview(review) && card.queue !== CardQueue.preview) {
      return (await afterWrite(this.dueDates.of([card])))?.get(card.cardId);
    }
    // The log has the wait in days even for a learning step, where `interval` does not.
    return today?.plus(Math.max(review.ivl, 0));
  }
}
