import type { AnkiDay } from '../ports/anki-day';
import type { Deck } from '../ports/deck-tree';
import { type DeckQueue, type QueueRequest, type Rating, StudyPort } from '../ports/study';

export class EngineStudy extends StudyPort {
  today(): Promise<AnkiDay> {
    return this.askToday();
  }

  dayNumber(): Promise<number> {
    return this.anki.call('engine.getDayNumber');
  }

  async queueOf(deck: Deck, { isNeeded }: QueueRequest): Promise<DeckQueue | undefined> {
    if (!(await isNeeded)) return undefined;
    const { cards } = await this.anki.call('engine.getQueue', { deck: { id: String(deck.id) } });
    return { deck, entries: cards, exact: true };
  }

  latestRating(): Promise<number | null> {
    return this.anki.call('engine.getLatestRating');
  }

  undoRating(reviewId: number): Promise<unknown> {
    return this.anki.call('engine.undoRating', { reviewId });
  }

  rate(rating: Rating): Promise<unknown> {
    return this.anki.call('engine.answerCard', rating);
  }
}
