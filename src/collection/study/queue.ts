import type { DeckStats } from '@/anki/replies';
import type { Deck, DeckTree } from '../decks/deck-tree';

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
}

export interface QueueSource {
  queueOf(deck: Deck, request: QueueRequest): Promise<DeckQueue>;
}
