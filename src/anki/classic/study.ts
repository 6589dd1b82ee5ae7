import type { CardInfo } from '../client/actions/replies';
import { unsupported } from '../ports/abilities';
import type { AnkiDay } from '../ports/anki-day';
import type { Deck } from '../ports/deck-tree';
import { type DeckQueue, type QueueRequest, type Rating, StudyPort } from '../ports/study';
import { Calendar } from './calendar';
import { CardRanker } from './card-ranker';
import { ClassicQueue, dueIn } from './queue/classic-queue';
import { DueReviews } from './queue/due-reviews';

export class ClassicStudy extends StudyPort {
  private readonly calendar = new Calendar(this.anki, this.ports.cards);

  async today(): Promise<AnkiDay> {
    return (await this.capabilities.has('statistics.getToday'))
      ? this.askToday()
      : this.calendar.today();
  }

  dayNumber(card: Pick<CardInfo, 'cardId' | 'due'>): Promise<number> {
    return this.calendar.dayNumber(card);
  }

  queueOf(deck: Deck, request: QueueRequest): Promise<DeckQueue | undefined> {
    const { cards, decks, notes } = this.ports;
    const ranker = new CardRanker(cards, dueIn(request.tree.withSubdecks(deck)));
    const reviews = new DueReviews(ranker, cards, notes);
    return new ClassicQueue(decks, cards, reviews).queueOf(deck, request);
  }

  latestRating(): Promise<null> {
    return Promise.resolve(null);
  }

  undoRating(): Promise<never> {
    return Promise.reject(unsupported('undo a rating'));
  }

  /** AnkiConnect starts the card's timer itself, so it logs no time. */
  rate({ cardId, ease }: Rating): Promise<unknown> {
    return this.anki.call('answerCards', { answers: [{ cardId, ease }] });
  }
}
