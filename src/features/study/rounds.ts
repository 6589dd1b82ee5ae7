import type { CardInfo } from '@/anki/client/actions/replies';
import type { Round } from './round';

const KEPT_ROUNDS = 10;

/** The quizzes in progress. There can be several: a chat may switch decks, and clients share the server. */
export class Rounds {
  /** Newest first, each with the cards that it has shown. */
  private kept: { round: Round; asked: Set<number> }[] = [];

  add(round: Round): void {
    const others = this.kept.filter((other) => !other.round.covers(round.scope));
    this.kept = [{ round, asked: new Set<number>() }, ...others].slice(0, KEPT_ROUNDS);
  }

  asked(round: Round | undefined, cardIds: number[]): void {
    const { asked } = this.kept.find((other) => other.round === round) ?? {};
    for (const cardId of cardIds) asked?.add(cardId);
  }

  /** The quiz that a card belongs to: the newest that showed it, or else the newest that contains it. */
  of(cardId: number): Round | undefined {
    const holding = this.kept.filter(({ round }) => round.has(cardId));
    const asking = holding.filter(({ asked }) => asked.has(cardId));
    return (asking[0] ?? holding[0])?.round;
  }

  advance(card: CardInfo, dueAgain: boolean): void {
    for (const { round } of this.kept) round.advance(card, dueAgain);
  }

  expire(): void {
    for (const { round } of this.kept) round.expire();
  }
}
