import { type CardInfo, CardQueue } from '@/anki/client/actions/replies';
import { cardIdsOf } from '@/anki/ports/batch';
import { deckKey } from '@/anki/ports/deck-tree';
import type { DeckQueue, QueueEntry } from '@/anki/ports/study';

const KEPT_MS = 5 * 60_000;

export interface Scope {
  /** If absent, all decks are studied one after another. */
  deck?: string;
  includeNew: boolean;
  includeLearning: boolean;
}

/**
 * The cards left in a quiz. Like Anki's reviewer, it keeps one queue: rebuilding it after each card
 * would cost requests, and would keep postponing the new cards.
 */
export class Round {
  readonly exact: boolean;
  /** How many cards come after the entries, in decks whose order has not been worked out. */
  readonly unlisted: number;
  private readonly decks: QueueEntry[][];
  private expiresAt = Date.now() + KEPT_MS;

  /** For each deck its queue, or only its number of cards. */
  constructor(
    readonly scope: Scope,
    decks: (DeckQueue | number)[],
    /** Of the scope's deck, which may be renamed during the quiz. */
    readonly deckId?: number,
  ) {
    const wanted = ({ queue }: QueueEntry): boolean =>
      queue === 'review' || (queue === 'new' ? scope.includeNew : scope.includeLearning);
    const queues: DeckQueue[] = [];
    this.unlisted = 0;
    for (const deck of decks) {
      if (typeof deck === 'number') this.unlisted += deck;
      else if (this.unlisted > 0) this.unlisted += deck.entries.filter(wanted).length;
      else queues.push(deck);
    }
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

  cardIds(): number[] {
    return cardIdsOf(this.entries());
  }

  has(cardId: number): boolean {
    return this.decks.some((entries) => entries.some((entry) => entry.cardId === cardId));
  }

  /** Takes a rated card out, and puts it back if it is within Anki's learn-ahead time. */
  advance({ cardId, queue, due, reps }: CardInfo, dueAgain: boolean): void {
    const entries = this.decks.find((deck) => deck.some((entry) => entry.cardId === cardId));
    // Rating a card outside this round may have used up a daily limit or buried a sibling.
    if (!entries) return this.expire();
    const index = entries.findIndex((entry) => entry.cardId === cardId);
    entries.splice(index, 1);

    const returnsToday = queue === CardQueue.learning || queue === CardQueue.preview;
    if (!returnsToday || !this.scope.includeLearning) return;
    if (dueAgain) {
      const later = entries.findIndex((entry) => entry.queue === 'learning' && entry.due > due);
      const place = later === -1 ? entries.length : later;
      entries.splice(place, 0, { cardId, queue: 'learning', due, reps });
    } else {
      this.expiresAt = Math.min(this.expiresAt, due * 1000);
    }
  }
}
