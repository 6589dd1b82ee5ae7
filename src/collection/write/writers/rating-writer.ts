import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { NotAtTopOfQueue } from '@/anki/errors';
import { CardReader } from '../../cards/card-reader';
import type { RatingChange, RatingRemoval, Seen } from '../change';
import { cardsOf, type Writer } from '../writer';

@Injectable()
export class RatingWriter implements Writer<RatingChange> {
  readonly pace = { first: 25, label: 'Rating cards' };

  constructor(
    protected readonly anki: AnkiClient,
    private readonly cards: CardReader,
  ) {}

  send(changes: RatingChange[]): Promise<unknown>[] {
    return changes.map((change) =>
      this.answer(change).catch((error: unknown) => {
        if (error instanceof NotAtTopOfQueue) return this.answer(change);
        throw error;
      }),
    );
  }

  readBack(changes: RatingChange[]): Promise<(Seen<RatingChange> | undefined)[]> {
    return Promise.all(
      changes.map(async ({ cardId, before, after }) => {
        const [card, logOf, dueAgain] = await Promise.all([
          this.cards.get(cardId),
          this.cards.reviews([cardId]),
          this.cards.matches(cardId, 'is:due'),
        ]);
        const review = logOf(cardId).find(
          ({ id, ease }) => ease === after.rating && !before.reviewIds.includes(id),
        );
        return review && { card, review, dueAgain };
      }),
    );
  }

  settle(change: RatingChange, { review }: Seen<RatingChange>): RatingChange {
    return { ...change, reviewId: review.id };
  }

  /** AnkiConnect starts the card's timer itself, so it logs no time. */
  protected answer({ cardId, after }: RatingChange): Promise<unknown> {
    return this.anki.call('answerCards', { answers: [{ cardId, ease: after.rating }] });
  }
}

/** The engine logs the time taken, and checks in the same step that nobody else has rated the card. */
@Injectable()
export class EngineRatingWriter extends RatingWriter {
  protected override answer({ cardId, before, after }: RatingChange): Promise<unknown> {
    const { rating: ease, milliseconds = 0 } = after;
    return this.anki.call('engine.answerCard', { cardId, ease, milliseconds, reps: before.reps });
  }
}

@Injectable()
export class RatingRemovalWriter implements Writer<RatingRemoval> {
  readonly pace = { first: 1, label: 'Undoing ratings' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly cards: CardReader,
  ) {}

  send(changes: RatingRemoval[]): Promise<unknown>[] {
    return changes.map(({ before: { reviewId } }) =>
      this.anki.call('engine.undoRating', { reviewId }),
    );
  }

  async readBack(changes: RatingRemoval[]): Promise<(true | undefined)[]> {
    const logOf = await this.cards.reviews(cardsOf(changes));
    return changes.map(
      ({ cardId, before }) => logOf(cardId).every(({ id }) => id !== before.reviewId) || undefined,
    );
  }
}
