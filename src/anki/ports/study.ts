import type { CardInfo, DeckStats } from '../client/actions/replies';
import { AnkiDay } from './anki-day';
import type { Deck, DeckTree } from './deck-tree';
import { Port } from './port';

export interface QueueEntry {
  cardId: number;
  /** `learning` is due at a time of today; `dayLearning` has a step of a day or more. */
  queue: 'new' | 'learning' | 'review' | 'dayLearning';
  /** For `learning`, in seconds. */
  due: number;
  /** It tells whether the card has been studied since. A review that was is no longer a due review. */
  reps?: number;
}

export interface DeckQueue {
  deck: Deck;
  /** In the order that Anki would ask them now. */
  entries: QueueEntry[];
  exact: boolean;
}

export interface QueueRequest {
  tree: DeckTree;
  /** Anki works out its whole deck list for any deck, so all decks share one answer. */
  stats: Promise<(deck: Deck) => DeckStats>;
  /** Without it a source may leave new cards out. */
  includeNew: boolean;
  /** It is known along with `stats`, so a source can send its first reads in the same request. */
  isNeeded: Promise<boolean>;
}

export interface Rating {
  cardId: number;
  ease: number;
  /** The time that the user took. */
  milliseconds: number;
  /** The card's number of reviews as it was read. Where it can, Anki refuses the rating if that has changed. */
  reps?: number;
}

export abstract class StudyPort extends Port {
  /** Anki's own day, which ends at an hour that the user can set. */
  abstract today(): Promise<AnkiDay>;
  /** Today in the numbering of `due`, given a review card outside any filtered deck. */
  abstract dayNumber(card: Pick<CardInfo, 'cardId' | 'due'>): Promise<number>;
  /** `undefined` if it turns out not to be needed. */
  abstract queueOf(deck: Deck, request: QueueRequest): Promise<DeckQueue | undefined>;
  /** The id of the review that can be undone, since it is Anki's latest step. */
  abstract latestRating(): Promise<number | null>;

  abstract rate(rating: Rating): Promise<unknown>;
  abstract undoRating(reviewId: number): Promise<unknown>;

  /** From API v1, which a newer AnkiConnect has too. */
  protected async askToday(): Promise<AnkiDay> {
    const { day, nextDayAt } = await this.anki.call('statistics.getToday');
    return new AnkiDay(day, Date.parse(nextDayAt));
  }
}
