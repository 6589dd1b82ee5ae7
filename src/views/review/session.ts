import pLimit from 'p-limit';
import type { DueCounts } from '@/collection/decks/deck-reader';
import type { Dealt, ViewedCard } from '@/collection/study/viewed-cards';
import { call, fetchData, messageOf, say } from '../shared/host';
import { type Card, prepare } from './card/prepare';

export const RATINGS = ['Again', 'Hard', 'Good', 'Easy'];

export interface Answer {
  card: Pick<ViewedCard, 'cardId' | 'front' | 'back'>;
  rating: number;
}

export interface State {
  phase: 'loading' | 'question' | 'answer' | 'finished' | 'stopped' | 'failed';
  card?: Card;
  counts?: DueCounts;
  /** The ratings that Anki has confirmed. */
  answers: Answer[];
  /** Of the last rating, if Anki can undo it. */
  changeId?: string;
  problem?: string;
}

interface Rated {
  changeId?: string;
  undoable?: boolean;
  counts?: DueCounts;
  next?: object | null;
}

const LOADING = { phase: 'loading', card: undefined, problem: undefined } as const;

/** One sitting. The next card appears at once, while the server is told of each step in turn. */
export class Session {
  state: State = { phase: 'loading', answers: [] };
  private deck?: string;
  private upcoming?: Card;
  /** The server's settings can turn `undoChange` off, as read-only mode does. */
  private mayUndo = false;
  private readonly inTurn = pLimit(1);

  constructor(private readonly onChange: () => void) {}

  start(deck = this.deck): void {
    this.deck = deck;
    this.set(LOADING);
    this.step(() => this.load());
  }

  reveal(): void {
    if (this.state.phase === 'question') this.set({ phase: 'answer' });
  }

  rate(rating: number): void {
    const { card, phase } = this.state;
    if (!card || phase !== 'answer') return;
    const { cardId, front, back } = card;
    const { upcoming } = this;
    this.upcoming = undefined;
    this.set(upcoming ? { phase: 'question', card: upcoming, problem: undefined } : LOADING);

    this.step(async () => {
      const rated = await this.attempt<Rated>('rate_card', {
        card_id: cardId,
        rating,
        next: true,
        deck_name: this.deck,
        include_new: true,
      });
      if (!rated) return this.load(cardId);
      this.set({
        answers: [...this.state.answers, { card: { cardId, front, back }, rating }],
        counts: rated.counts ?? this.state.counts,
        changeId: this.mayUndo && rated.undoable !== false ? rated.changeId : undefined,
      });
      return upcoming && rated.next ? this.preload(upcoming) : this.load();
    });
  }

  undo(): void {
    if (!this.state.changeId) return;
    this.set(LOADING);
    this.step(async () => {
      const { changeId, answers } = this.state;
      // Without an id, the tool would undo some other change.
      if (!changeId) return;
      const undone = await this.attempt<{ restored: number }>('undoChange', { changeId });
      this.set({ changeId: undefined });
      if (undone?.restored === 0) this.set({ problem: 'Anki can no longer undo that rating.' });
      if (!undone?.restored) return this.load();
      this.set({ answers: answers.slice(0, -1) });
      return this.load(answers.at(-1)?.card.cardId);
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => {
      if (this.state.card) this.set({ phase: 'stopped', card: undefined });
    });
  }

  ask(text: string): void {
    say(text).catch((error) => this.set({ problem: messageOf(error) }));
  }

  fail(error: unknown): void {
    this.set({ phase: 'failed', card: undefined, problem: messageOf(error) });
  }

  private async load(first?: number): Promise<void> {
    this.upcoming = undefined;
    const dealt = await fetchData<Dealt>('viewCard', {
      deck: this.deck,
      first,
    });
    this.mayUndo = dealt.undo !== 'off';
    const card = dealt.card && (await prepare(dealt.card));
    this.set({ phase: card ? 'question' : 'finished', card, counts: dealt.counts });
    if (card) await this.preload(card);
  }

  /** If this fails, the next card is loaded when it is needed, and the failure shows then. */
  private async preload({ cardId }: Card): Promise<void> {
    this.upcoming = await fetchData<Dealt>('viewCard', { after: cardId })
      .then(({ card }) => card && prepare(card))
      .catch(() => undefined);
  }

  /** A refusal is shown, and the sitting goes on. */
  private attempt<T>(tool: string, input: Record<string, unknown>): Promise<T | void> {
    return call<T>(tool, input).catch((error) => this.set({ problem: messageOf(error) }));
  }

  private step(work: () => Promise<void>): void {
    this.inTurn(work).catch((error) => this.fail(error));
  }

  private set(change: Partial<State>): void {
    this.state = { ...this.state, ...change };
    this.onChange();
  }
}

/** Each card that was rated Again, once. */
export function missedIn(answers: Answer[]): Answer['card'][] {
  const missed = answers.filter(({ rating }) => rating === 1);
  return [...new Map(missed.map(({ card }) => [card.cardId, card])).values()];
}

export function tallyOf(answers: Answer[]): [name: string, count: number][] {
  return RATINGS.map((name, index) => [
    name,
    answers.filter(({ rating }) => rating === index + 1).length,
  ]);
}
