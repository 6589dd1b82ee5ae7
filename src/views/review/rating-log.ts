import type { DueCounts } from '@/anki/ports/decks';
import type { FailureCode } from '@/core/failure';
import type { CardCheck, ViewedCard } from '@/features/study/viewed-cards';
import { call, fetchData } from '../shared/host';
import type { Refusal } from '../shared/refusal';

export const RATINGS = ['Again', 'Hard', 'Good', 'Easy'];

/** After these the rating is kept, to be sent again. */
const TEMPORARY: (FailureCode | undefined)[] = ['ankiUnreachable', 'ankiBusy', 'unauthorized'];
const UNCERTAIN: (FailureCode | undefined)[] = ['outcomeUnknown', undefined];

export interface Answer {
  card: Pick<ViewedCard, 'cardId' | 'version' | 'queue' | 'front' | 'back'>;
  rating: number;
  milliseconds: number;
  /** `unsent` is certain not to be in Anki. `unconfirmed` may be. */
  status: 'unsent' | 'sending' | 'unconfirmed' | 'saved';
  /** Set if the server can undo it. */
  changeId?: string;
}

/** The result of sending a rating. If `rate_card` failed, it has the error and the card's current state. */
export interface Outcome extends CardCheck {
  refusal?: Refusal;
  counts?: DueCounts;
  next?: object | null;
  warnings?: string[];
}

/** The ratings of one session, and whether each is saved in Anki yet. */
export class RatingLog {
  private all: Answer[] = [];

  get saved(): Answer[] {
    return this.all.filter(({ status }) => status === 'saved');
  }

  get open(): Answer[] {
    return this.all.filter(({ status }) => status !== 'saved');
  }

  get last(): Answer | undefined {
    return this.all.at(-1);
  }

  add(answer: Answer): void {
    this.all.push(answer);
  }

  remove(answer: Answer): void {
    this.all = this.all.filter((other) => other !== answer);
  }

  /** Safe to repeat, since the card's version lets only one rating through. Throws if Anki is unreachable. */
  async send(answer: Answer, deck?: string): Promise<Outcome> {
    const { card, rating, status: before } = answer;
    answer.status = 'sending';
    try {
      const rated = await call<Outcome & { changeId?: string; undoable?: boolean }>('rate_card', {
        card_id: card.cardId,
        rating,
        version: card.version,
        time_ms: answer.milliseconds,
        next: true,
        deck_name: deck,
        include_new: true,
      });
      answer.status = 'saved';
      if (rated.undoable !== false) answer.changeId = rated.changeId;
      return rated;
    } catch (error) {
      const refusal = error as Refusal;
      answer.status = UNCERTAIN.includes(refusal.code) ? 'unconfirmed' : before;
      if (TEMPORARY.includes(refusal.code)) throw refusal;
      return this.resolveFailure(answer, refusal);
    }
  }

  /** True if the rating is gone from Anki. Checks the card, since an earlier attempt may have succeeded. */
  async undo(answer: Answer): Promise<boolean> {
    const { changeId, card } = answer;
    answer.status = 'unconfirmed';
    await call('undoChange', { changeId }).catch((refusal: Refusal) => {
      if (TEMPORARY.includes(refusal.code)) throw refusal;
    });
    const isUndone = (await check(card)).obstacle !== 'rated';
    answer.status = 'saved';
    if (isUndone) this.remove(answer);
    return isUndone;
  }

  private async resolveFailure(answer: Answer, refusal: Refusal): Promise<Outcome> {
    const checked = await check(answer.card);
    if (answer.status === 'unconfirmed' && checked.lastRating === answer.rating) {
      answer.status = 'saved';
      return {};
    }
    if (UNCERTAIN.includes(refusal.code) && !checked.obstacle) throw refusal;
    this.remove(answer);
    return { ...checked, refusal };
  }
}

export function check({ cardId, version }: Answer['card']): Promise<CardCheck> {
  return fetchData('viewCard', { after: cardId, version });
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
