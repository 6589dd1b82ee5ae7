import { Failure } from '@/core/failure';

const REPEAT_WINDOW_MS = 5000;

/**
 * Keeps a rating that arrives twice from counting twice, for a card that the caller was never shown.
 * There is then no version to check, and a learning card may be studied again at once.
 */
export class RatingGuard {
  private readonly inProgress = new Set<number>();
  private readonly recent = new Map<number, { rating: number; at: number }>();

  async once<T>(cardId: number, rating: number, rate: () => Promise<T>): Promise<T> {
    for (const [id, { at }] of this.recent)
      if (Date.now() - at >= REPEAT_WINDOW_MS) this.recent.delete(id);
    if (this.recent.get(cardId)?.rating === rating || this.inProgress.has(cardId)) {
      throw new Failure(
        'conflict',
        `Card ${cardId} has just been rated, so this rating was not recorded.`,
        'Show the card again before you rate it again.',
      );
    }
    this.inProgress.add(cardId);
    try {
      const result = await rate();
      this.recent.set(cardId, { rating, at: Date.now() });
      return result;
    } finally {
      this.inProgress.delete(cardId);
    }
  }

  /** A rating that was undone may be given again. */
  forget(cardId: number): void {
    this.recent.delete(cardId);
  }
}
