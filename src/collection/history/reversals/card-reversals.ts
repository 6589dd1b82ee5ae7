import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { type Review, UNSYNCED } from '@/anki/replies';
import { counted } from '@/core/numbers';
import { CardReader } from '../../cards/card-reader';
import { CardRecords } from '../../cards/card-records';
import { sameSchedule } from '../../cards/schedules';
import { Ratings } from '../../study/ratings';
import type {
  BurialChange,
  CardMove,
  FlagChange,
  RatingChange,
  RatingRemoval,
  Rescheduling,
  Schedule,
  ScheduleChange,
  SuspensionChange,
} from '../../write/change';
import { cardsOf } from '../../write/writer';
import type { Undo } from '../undo';

const STUDIED = 'It was studied since.';

@Injectable()
export class CardReversals {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly cards: CardReader,
    private readonly records: CardRecords,
    private readonly rater: Ratings,
  ) {}

  async setAside(given: (SuspensionChange | BurialChange)[], undo: Undo): Promise<void> {
    const changes = await this.followed(given, undo);
    const search = given[0]?.kind === 'burial' ? 'is:buried' : 'is:suspended';
    const [aside, suspended, buried, logs] = await Promise.all([
      this.cards.among(cardsOf(changes), search),
      this.cards.among(cardsOf(changes), 'is:suspended'),
      this.records.burials(cardsOf(changes)),
      this.cards.logs(cardsOf(changes.filter(({ before }) => before))),
    ]);
    for (const { kind, cardId, before, after, buriedQueue: then } of changes) {
      if (aside.has(cardId) === before) continue;
      if (before && suspended.has(cardId)) undo.leave({ cardId }, 'It was suspended since.');
      else if (undo.overcomes({ cardId }, undo.wasStudiedSince(logs.get(cardId)) && STUDIED)) {
        const endsBurial = kind === 'burial' ? after : before;
        const buriedQueue = endsBurial ? buried.get(cardId) : then;
        undo.changes.push({ kind, cardId, before: after, after: before, buriedQueue });
      }
    }
  }

  async flags(given: FlagChange[], undo: Undo): Promise<void> {
    const changes = await this.followed(given, undo);
    const flagOf = await this.cards.flags(cardsOf(changes));
    for (const { cardId, before, after } of changes) {
      const now = flagOf(cardId);
      if (now !== before && undo.overcomes({ cardId }, now !== after && 'It was flagged since.')) {
        undo.changes.push({ kind: 'flag', cardId, before: now, after: before });
      }
    }
  }

  async moves(given: CardMove[], undo: Undo): Promise<void> {
    const changes = await this.followed(given, undo);
    const homes = await this.records.homes(cardsOf(changes), undo.tree);
    const back = changes.flatMap(({ cardId, before, after }): CardMove[] => {
      const now = homes.get(cardId) ?? '';
      if (now === undo.deckName(before)) return [];
      if (!undo.overcomes({ cardId }, now !== undo.deckName(after) && 'It was moved since.'))
        return [];
      undo.leaving.cards.add(cardId);
      return [{ kind: 'move', cardId, before: now, after: undo.needDeck(before) }];
    });
    for (const move of back) undo.changes.push(move);
  }

  async schedules(given: (ScheduleChange | Rescheduling)[], undo: Undo): Promise<void> {
    const changes = await this.followed(given, undo);
    const ids = cardsOf(changes);
    const [records, logs, editsLog] = await Promise.all([
      changes.some(({ before }) => before.data !== undefined)
        ? this.records.readWhole(ids)
        : this.records.read(ids),
      this.cards.logs(ids),
      this.capabilities.has('engine.updateCards'),
    ]);
    let keptRows = 0;
    for (const change of changes) {
      const { cardId, before } = change;
      const now = records.get(cardId)?.schedule;
      const log = logs.get(cardId) ?? [];
      const row = rowLoggedBy(change, log, undo);
      const removeReviews = editsLog && row?.usn === UNSYNCED ? [row] : undefined;
      const addReviews =
        change.kind === 'schedule'
          ? change.removeReviews?.filter(({ id }) => !log.some((held) => held.id === id))
          : undefined;
      if (!now) continue;
      // A new due date may equal the old one, and differ by its row alone.
      const needsLog = !!(removeReviews ?? addReviews?.length) && isAsLeft(change, now);
      if (sameSchedule(now, before) && !needsLog) continue;
      const objection = undo.wasStudiedSince(log)
        ? STUDIED
        : !isAsLeft(change, now) && 'It was changed since.';
      if (!undo.overcomes({ cardId }, objection)) continue;
      undo.changes.push({
        kind: 'schedule',
        cardId,
        before: now,
        after: before,
        removeReviews,
        addReviews,
      });
      if (row && !removeReviews) keptRows++;
    }
    if (keptRows === 0) return;
    const cause = editsLog ? 'it has been synced' : 'AnkiConnect cannot remove it';
    undo.differences.add(
      `The log of ${counted(keptRows, 'card')} keeps a row for the change, since ${cause}. After a reset's row, FSRS leaves out the earlier reviews whenever it works memory out anew.`,
    );
  }

  async ratings(changes: RatingChange[], undo: Undo): Promise<void> {
    await this.capabilities.require('engine.undoRating', 'undo a rating');
    const [latest, logs] = await Promise.all([
      this.anki.call('engine.getLatestRating'),
      this.cards.logs(cardsOf(changes)),
    ]);
    for (const { cardId, before, after, reviewId: known } of changes) {
      const reviewId = logs
        .get(cardId)
        ?.find(({ id }) => (known ? id === known : !before.reviewIds.includes(id)))?.id;
      if (reviewId === undefined) continue;
      if (reviewId !== latest)
        undo.leave({ cardId }, "The rating is no longer Anki's latest step.");
      else
        undo.changes.push({
          kind: 'ratingRemoval',
          cardId,
          before: { ...after, reviewId },
          after: null,
        });
    }
  }

  async ratingRemovals(given: RatingRemoval[], undo: Undo): Promise<void> {
    const changes = await this.followed(given, undo);
    const logs = await this.cards.logs(cardsOf(changes));
    for (const { cardId, before } of changes) {
      if (logs.get(cardId)?.some(({ id }) => id === before.reviewId)) continue;
      if (undo.wasStudiedSince(logs.get(cardId))) undo.leave({ cardId }, STUDIED);
      else undo.changes.push(await this.rater.plan(cardId, before.rating, before));
    }
  }

  /** The changes under today's ids, without those of cards that are gone. */
  private async followed<C extends { cardId: number }>(changes: C[], undo: Undo): Promise<C[]> {
    const all = changes.map((change) => ({ ...change, cardId: undo.cardId(change.cardId) }));
    const there = await this.cards.among(cardsOf(all));
    for (const { cardId } of all)
      if (!there.has(cardId)) undo.leave({ cardId }, 'The card is gone.');
    return all.filter(({ cardId }) => there.has(cardId));
  }
}

/** What a rescheduling came to is not known if it was never read back. */
function isAsLeft(change: ScheduleChange | Rescheduling, now: Schedule): boolean {
  return change.kind === 'rescheduling' || sameSchedule(now, change.after);
}

/** Anki logs a reset or a new due date as a review with no rating. */
function rowLoggedBy(
  change: ScheduleChange | Rescheduling,
  log: Review[],
  undo: Undo,
): Review | undefined {
  const added = change.kind === 'schedule' ? change.addReviews?.[0] : undefined;
  return log.find(({ id, ease }) => (added ? id === added.id : ease === 0 && id >= undo.at));
}
