import { Injectable } from '@nestjs/common';
import { type CardInfo, CardQueue } from '@/anki/client/actions/replies';
import type { AnkiDay } from '@/anki/ports/anki-day';
import { CardPort } from '@/anki/ports/cards';
import { isPreview } from '@/anki/ports/stats';
import { unknownIds } from '@/anki/ports/unknown-ids';
import type { ReadBack } from '@/changes/change';
import { afterWrite } from '@/changes/report';
import { currentJob } from '@/core/job';
import {
  cannotRate,
  type CardVersion,
  type UnratableReason,
  findUnratableReason,
} from './card-version';
import type { Rated } from './quiz.schemas';
import type { RatingChange } from './rating.change';
import type { ShownState } from './shown-cards';

const RATING_NAMES = ['Again', 'Hard', 'Good', 'Easy'];

/**
 * Checks that a card may be rated, and describes the result. Anki itself accepts a rating for any card,
 * which would unsuspend a suspended one or stretch the interval of one that is not due.
 */
@Injectable()
export class Ratings {
  constructor(private readonly cards: CardPort) {}

  async plan(cardId: number, rating: number, shown: ShownState = {}): Promise<RatingChange> {
    const { version, milliseconds } = shown;
    const [{ reps }, logOf] = await Promise.all([
      this.getStudyable(cardId, version),
      this.cards.reviews([cardId]),
    ]);
    const reviewIds = logOf(cardId).map(({ id }) => id);
    return { kind: 'rating', cardId, before: { reviewIds, reps }, after: { rating, milliseconds } };
  }

  /** The card as it is now, and what would keep a rating of it from being recorded. */
  async inspect(
    cardId: number,
    shown?: CardVersion,
  ): Promise<{ card?: CardInfo; obstacle?: UnratableReason }> {
    const [[card], isDue] = await Promise.all([
      this.cards.read([cardId]),
      this.cards.matches(cardId, 'is:due'),
    ]);
    return { card, obstacle: card ? findUnratableReason(card, isDue, shown) : 'deleted' };
  }

  /** The card, or a failure that says why it cannot be studied now. */
  async getStudyable(cardId: number, shown?: CardVersion): Promise<CardInfo> {
    const { card, obstacle } = await this.inspect(cardId, shown);
    if (!card) throw shown ? cannotRate(cardId, 'deleted') : unknownIds('card', [cardId]);
    if (obstacle) throw cannotRate(cardId, obstacle);
    return card;
  }

  async describe(seen: ReadBack<RatingChange>, today?: AnkiDay): Promise<Rated> {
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
    { card, review }: ReadBack<RatingChange>,
    today?: AnkiDay,
  ): Promise<string | undefined> {
    if (card.queue <= CardQueue.new) return undefined;
    // A preview leaves the card's own date as it was.
    if (isPreview(review) && card.queue !== CardQueue.preview) {
      return (await afterWrite(this.cards.dueDates([card])))?.get(card.cardId);
    }
    // The review log has the days until the card is due even for a learning step. `interval` does not.
    return today?.plus(Math.max(review.ivl, 0));
  }
}
