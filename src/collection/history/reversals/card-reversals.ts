import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { CardType } from '@/anki/replies';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { CardReader } from '../../cards/card-reader';
import { CardRecords, sameSchedule } from '../../cards/card-records';
import { DeckSettings } from '../../decks/deck-settings';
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
    private readonly settings: DeckSettings,
    private readonly rater: Ratings,
  ) {}

  async setAside(given: (SuspensionChange | BurialChange)[], undo: Undo): Promise<void> {
    const changes = await this.followed(given, undo);
    const search = given[0]?.kind === 'burial' ? 'is:buried' : 'is:suspended';
    const [aside, suspended, logs] = await Promise.all([
      this.cards.among(cardsOf(changes), search),
      this.cards.among(cardsOf(changes), 'is:suspended'),
      this.cards.logs(cardsOf(changes.filter(({ before }) => before))),
    ]);
    for (const { kind, cardId, before, after } of changes) {
      if (aside.has(cardId) === before) continue;
      if (before && suspended.has(cardId)) undo.leave({ cardId }, 'It was suspended since.');
      else if (undo.overcomes({ cardId }, undo.wasStudiedSince(logs.get(cardId)) && STUDIED)) {
        undo.changes.push({ kind, cardId, before: after, after: before });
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

  /** What a rescheduling came to is not known if it was never read back. */
  async schedules(given: (ScheduleChange | Rescheduling)[], undo: Undo): Promise<void> {
    const changes = await this.followed(given, undo);
    const [records, logs] = await Promise.all([
      this.records.read(cardsOf(changes)),
      this.cards.logs(cardsOf(changes)),
    ]);
    const unreset: Schedule[] = [];
    for (const { cardId, before, ...change } of changes) {
      const now = records.get(cardId)?.schedule;
      if (!now || sameSchedule(now, before)) continue;
      const differs = change.kind === 'schedule' && !sameSchedule(now, change.after);
      const objection = undo.wasStudiedSince(logs.get(cardId))
        ? STUDIED
        : differs && 'It was changed since.';
      if (undo.overcomes({ cardId }, objection)) {
        undo.changes.push({ kind: 'schedule', cardId, before: now, after: before });
        if (now.type === CardType.new && before.type !== CardType.new) unreset.push(before);
      }
    }
    await this.warnOfResets(unreset);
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

  /** A log row cannot be taken back: the next sync would find the counts at odds. */
  private async warnOfResets(restored: Schedule[]): Promise<void> {
    if (restored.length === 0) return;
    if (
      !restored.some(({ data }) => data?.includes('"s":')) &&
      !(await this.settings.hasMemories())
    )
      return;
    currentJob().warn(
      `Anki's log keeps the reset of ${counted(restored.length, 'card')}, so FSRS will estimate their memory without the reviews before it.`,
    );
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
