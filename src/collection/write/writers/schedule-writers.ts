import { Injectable } from '@nestjs/common';
import type { CardUpdate } from '@/anki/actions/cards';
import { AnkiClient } from '@/anki/client';
import { groupBy } from '@/core/lists';
import { CardReader } from '../../cards/card-reader';
import { CardRecords } from '../../cards/card-records';
import { attributesOf, changedValues, sameSchedule } from '../../cards/schedules';
import type { DueRange, Rescheduling, Schedule, ScheduleChange } from '../change';
import { cardsOf, sendInGroups, type Writer } from '../writer';
import { CardUpdateWriter } from './card-update-writer';

const LABEL = 'Rescheduling cards';

@Injectable()
export class ReschedulingWriter implements Writer<Rescheduling> {
  readonly pace = { first: 500, label: LABEL };

  constructor(
    private readonly anki: AnkiClient,
    private readonly cards: CardReader,
    private readonly records: CardRecords,
  ) {}

  send(changes: Rescheduling[]): Promise<unknown>[] {
    return sendInGroups(
      changes,
      ({ after }) => JSON.stringify(after),
      (group, { after }) =>
        after === 'new'
          ? this.anki.call('forgetCards', { cards: cardsOf(group) })
          : this.anki.call('setDueDate', { cards: cardsOf(group), days: spell(after) }),
    );
  }

  async readBack(changes: Rescheduling[]): Promise<(Schedule | undefined)[]> {
    const groups = groupBy(changes, ({ after }) =>
      after === 'new' ? 'is:new' : `-is:learn prop:due>=${after.from} prop:due<=${after.to}`,
    );
    const [records, ...found] = await Promise.all([
      this.records.read(cardsOf(changes)),
      ...[...groups].map(([query, group]) => this.cards.among(cardsOf(group), query)),
    ]);
    return changes.map(({ cardId }) =>
      found.some((ids) => ids.has(cardId)) ? records.get(cardId)?.schedule : undefined,
    );
  }

  settle(change: Rescheduling, after: Schedule): ScheduleChange {
    return { ...change, kind: 'schedule', after };
  }
}

function spell({ from, to, setInterval }: DueRange): string {
  return `${from}-${to}${setInterval ? '!' : ''}`;
}

@Injectable()
export class ScheduleWriter implements Writer<ScheduleChange> {
  readonly pace = { first: 200, label: LABEL };

  constructor(
    private readonly anki: AnkiClient,
    private readonly cards: CardReader,
    private readonly records: CardRecords,
  ) {}

  /** Values that stay are not sent. */
  send(changes: ScheduleChange[]): Promise<unknown>[] {
    return changes.map(({ cardId, before, after }) =>
      this.records.set(cardId, changedValues(before, after)),
    );
  }

  async readBack(changes: ScheduleChange[]): Promise<(true | undefined)[]> {
    const records = await this.records.read(cardsOf(changes));
    return changes.map(
      ({ cardId, after }) => sameSchedule(records.get(cardId)?.schedule, after) || undefined,
    );
  }

  /** Sends the cards home. In a filtered deck, `due` is only a place in line. */
  async prepare(changes: ScheduleChange[]): Promise<void> {
    const cardIds = cardsOf(changes);
    const away = await this.records.read([...(await this.cards.among(cardIds, 'deck:filtered'))]);
    const homes = [...groupBy(away.values(), ({ deck }) => deck)];
    await Promise.all(
      homes.map(([deck, cards]) => this.anki.call('changeDeck', { cards: cardsOf(cards), deck })),
    );
  }
}

export class EngineScheduleWriter extends CardUpdateWriter<ScheduleChange> {
  protected updateFor({
    cardId,
    before,
    after,
    removeReviews,
    addReviews,
  }: ScheduleChange): CardUpdate {
    return {
      cardId,
      expected: attributesOf({ ...before, data: undefined }),
      values: attributesOf(changedValues(before, after)),
      removeReviews: removeReviews?.map(({ id }) => id),
      addReviews,
    };
  }
}
