import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import type { CardInfo } from '@/anki/replies';
import { Failure } from '@/core/failure';
import { FLAGS } from '../../cards/card-state';
import { changedValues, sameSchedule } from '../../cards/schedules';
import type {
  BurialChange,
  CardMove,
  Change,
  FlagChange,
  Rescheduling,
  Schedule,
  ScheduleChange,
  SuspensionChange,
} from '../change';
import { cardsOf } from '../writer';
import type { Outcome } from '../outcome';
import { type Guard, type Interference, overwriting } from './guard';

@Injectable()
abstract class CardGuard {
  constructor(protected readonly anki: AnkiClient) {}

  /** In one request, however many there are. */
  protected async among(changes: { cardId: number }[], search = ''): Promise<Set<number>> {
    const query = `cid:${cardsOf(changes).join(',')} ${search}`;
    return new Set(await this.anki.call('findCards', { query }));
  }
}

const gone = (cardId: number): { reason: string } => ({
  reason: `Card ${cardId} was deleted meanwhile.`,
});

/** One unknown id would fail the whole chunk. */
export class SuspensionGuard extends CardGuard implements Guard<SuspensionChange> {
  readonly canPutBack = false;

  async check(
    changes: SuspensionChange[],
  ): Promise<(Interference<SuspensionChange> | undefined)[]> {
    const there = await this.among(changes);
    return changes.map(({ cardId }) => (there.has(cardId) ? undefined : gone(cardId)));
  }
}

/** Burying and unburying would both end a suspension. */
export class BurialGuard extends CardGuard implements Guard<BurialChange> {
  readonly canPutBack = true;

  async check(changes: BurialChange[]): Promise<(Interference<BurialChange> | undefined)[]> {
    const [there, suspended] = await Promise.all([
      this.among(changes),
      this.among(changes, 'is:suspended'),
    ]);
    return changes.map(({ cardId, before }) => {
      if (!there.has(cardId)) return gone(cardId);
      if (!suspended.has(cardId)) return undefined;
      const back: Change = { kind: 'suspension', cardId, before: false, after: true };
      const reason = `Card ${cardId} was suspended meanwhile.`;
      return { reason, putBack: { before, changes: () => [back] } };
    });
  }
}

export class FlagGuard extends CardGuard implements Guard<FlagChange> {
  readonly canPutBack = true;

  async check(changes: FlagChange[]): Promise<(Interference<FlagChange> | undefined)[]> {
    const byFlag = await Promise.all(FLAGS.map((_, flag) => this.among(changes, `flag:${flag}`)));
    return changes.map((change) => {
      const { cardId, before, after } = change;
      const now = byFlag.findIndex((cards) => cards.has(cardId));
      if (now < 0) return gone(cardId);
      if (now === before || now === after) return undefined;
      return overwriting(change, now, `Card ${cardId} was flagged meanwhile.`);
    });
  }
}

export class MoveGuard extends CardGuard implements Guard<CardMove> {
  readonly canPutBack = true;

  async check(changes: CardMove[]): Promise<(Interference<CardMove> | undefined)[]> {
    const [there, borrowed, byDeck] = await Promise.all([
      this.among(changes),
      this.among(changes, 'deck:filtered'),
      this.anki.call('getDecks', { cards: cardsOf(changes) }),
    ]);
    const decks = new Map(
      Object.entries(byDeck).flatMap(([deck, ids]) => ids.map((id) => [id, deck] as const)),
    );
    return changes.map((change) => {
      const { cardId, before, after } = change;
      const now = decks.get(cardId) ?? before;
      if (!there.has(cardId)) return gone(cardId);
      if (now === before || now === after || borrowed.has(cardId)) return undefined;
      return overwriting(change, now, `Card ${cardId} was moved meanwhile.`);
    });
  }
}

type Scheduling = ScheduleChange | Rescheduling;

export class ScheduleGuard extends CardGuard implements Guard<Scheduling> {
  readonly canPutBack = true;

  async check(changes: Scheduling[]): Promise<(Interference<Scheduling> | undefined)[]> {
    const [cards, borrowed] = await Promise.all([
      this.anki.call('cardsInfo', { cards: cardsOf(changes) }),
      this.among(changes, 'deck:filtered'),
    ]);
    return changes.map((change, index) => {
      const { cardId, before } = change;
      const card = cards[index];
      if (!card) return gone(cardId);
      const now = scheduleOf(card, before, borrowed.has(cardId));
      if (sameSchedule(now, before)) return undefined;
      const written = change.kind === 'schedule' ? changedValues(before, change.after) : undefined;
      const back = (ours: Outcome | undefined): Change[] => {
        const held = written ?? (ours instanceof Failure ? {} : (ours as Schedule));
        return [{ kind: 'schedule', cardId, before: { ...now, ...held }, after: now }];
      };
      const reason = `Card ${cardId} was ${now.reps > before.reps ? 'studied' : 'changed'} meanwhile.`;
      return { reason, putBack: { before: now, changes: back } };
    });
  }
}

/** A filtered deck hides a card's own due date and queue, so those are taken as they were read. */
function scheduleOf(card: CardInfo, read: Schedule, isBorrowed: boolean): Schedule {
  const { type, queue, due, interval, factor, reps, lapses, left } = card;
  const now = { ...read, type, queue, due, interval, factor, reps, lapses, left };
  if (!isBorrowed) return now;
  return { ...now, due: read.due, queue: queue < 0 || read.queue < 0 ? queue : read.queue };
}
