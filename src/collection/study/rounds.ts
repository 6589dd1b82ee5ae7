import type { CardInfo } from '@/anki/replies';
import type { Round } from './round';

const KEPT_ROUNDS = 10;

/** The quizzes under way. A chat may look at another deck in the middle of one, and clients share the server. */
export class Rounds {
  /** The newest first, each with the cards that it has given out. */
  private kept: { round: Round; asked: Set<number> }[] = [];

  add(round: Round): void {
    const others = this.kept.filter((other) => !other.round.covers(round.scope));
    this.kept = [{ round, asked: new Set<number>() }, ...others].slice(0, KEPT_ROUNDS);
  }

  asked(round: Round | undefined, cardIds: number[]): void {
    const { asked } = this.kept.find((other) => other.round === round) ?? {};
    for (const cardId of cardIds) asked?.add(cardId);
  }

  /** The quiz that a card came from: the newest that gave it out, or else that holds it. */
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
