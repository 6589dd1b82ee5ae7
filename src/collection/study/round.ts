import { type CardInfo, CardQueue } from '@/anki/replies';
import { deckKey } from '../decks/deck-tree';
import type { DeckQueue, QueueEntry } from './queue';

const KEPT_MS = 5 * 60_000;

export interface Scope {
  /** Absent for all decks, which then come in turn. */
  deck?: string;
  includeNew: boolean;
  includeLearning: boolean;
}

/**
 * The cards left in a quiz. Like Anki's reviewer it works through one queue: building it anew
 * after each card would cost requests, and would put the new cards off again and again.
 */
export class Round {
  readonly exact: boolean;
  private readonly decks: QueueEntry[][];
  private expiresAt = Date.now() + KEPT_MS;

  constructor(
    readonly scope: Scope,
    queues: DeckQueue[],
  ) {
    const wanted = ({ queue }: QueueEntry): boolean =>
      queue === 'review' || (queue === 'new' ? scope.includeNew : scope.includeLearning);
    this.decks = queues.map(({ entries }) => entries.filter(wanted));
    this.exact = queues.every(({ exact, entries }) => exact || entries.length === 0);
  }

  get isCurrent(): boolean {
    return Date.now() < this.expiresAt;
  }

  covers({ deck = '', includeNew, includeLearning }: Scope): boolean {
    const own = this.scope;
    return (
      deckKey(deck) === deckKey(own.deck ?? '') &&
      includeNew === own.includeNew &&
      includeLearning === own.includeLearning
    );
  }

  expire(): void {
    this.expiresAt = 0;
  }

  /** In each deck: learning cards that are due, the main queue, then learning cards due soon. */
  entries(): QueueEntry[] {
    const now = Date.now() / 1000;
    const rank = ({ queue, due }: QueueEntry): number =>
      queue !== 'learning' ? 1 : due <= now ? 0 : 2;
    return this.decks.flatMap((entries) => entries.toSorted((a, b) => rank(a) - rank(b)));
  }

  has(cardId: number): boolean {
    return this.decks.some((entries) => entries.some((entry) => entry.cardId === cardId));
  }

  /** Takes a rated card out, and puts it back if it is within Anki's learn-ahead time. */
  advance({ cardId, queue, due, reps }: CardInfo, dueAgain: boolean): void {
    const entries = this.decks.find((deck) => deck.some((entry) => entry.cardId === cardId));
    // A card from outside may have used up a limit or buried a sibling.
    if (!entries) return this.expire();
    entries.splice(
      entries.findIndex((entry) => entry.cardId === cardId),
      1,
    );

    const returnsToday = queue === CardQueue.learning || queue === CardQueue.preview;
    if (!returnsToday || !this.scope.includeLearning) return;
    if (dueAgain) {
      const later = entries.findIndex((entry) => entry.queue === 'learning' && entry.due > due);
      entries.splice(later === -1 ? entries.length : later, 0, {
        cardId,
        queue: 'learning',
        due,
        reps,
      });
    } else {
      this.expiresAt = Math.min(this.expiresAt, due * 1000);
    }
  }
}
