import { inChunks } from '@/core/chunks';
import { unique } from '@/core/lists';
import type { CardQuery, CardUpdate } from '../client/actions/cards';
import { type CardInfo, CardQueue } from '../client/actions/replies';
import { cardIdsOf, noteIdsOf, type Replies, writeConflict } from '../ports/batch';
import {
  type CardEdit,
  type CardPage,
  CardPort,
  type CardRecord,
  recordOf,
  type ScheduleEdit,
} from '../ports/cards';
import { attributesOf, changedValues, isBuried } from '../ports/schedules';
import type { CardSnapshot } from '../ports/snapshots';

export class EngineCards extends CardPort {
  async search(query: CardQuery): Promise<CardPage> {
    const { cards: page, ...found } = await this.anki.call('engine.findCards', query);
    const [cards, notes] = await Promise.all([
      this.read(cardIdsOf(page)),
      this.ports.notes.read(unique(noteIdsOf(page))),
    ]);
    const details = new Map(page.map((card) => [card.cardId, card]));
    const dated = cards.map((card) => {
      const { dueDate, memory } = details.get(card.cardId) ?? {};
      return { ...card, dueDate: dueDate ?? undefined, memory: memory ?? undefined };
    });
    return { ...found, cards: dated, notes };
  }

  count(queries: readonly string[]): Promise<number[]> {
    return inChunks(queries, { first: 100, label: 'Counting cards' }, (queries) =>
      this.anki.call('engine.countCards', { queries }),
    );
  }

  async records(ids: readonly number[]): Promise<Map<number, CardRecord>> {
    const rows = await inChunks(ids, { first: 5000, label: 'Reading cards' }, (cardIds) =>
      this.anki.call('engine.getCards', { cardIds }),
    );
    return new Map(rows.map((row) => [row.cardId, recordOf(row)]));
  }

  wholeRecords(ids: readonly number[]): Promise<Map<number, CardRecord>> {
    return this.records(ids);
  }

  async findRecords(query: string): Promise<CardRecord[]> {
    return (await this.anki.call('engine.getCards', { query })).map(recordOf);
  }

  async homes(ids: readonly number[]): Promise<Map<number, string>> {
    return new Map([...(await this.records(ids))].map(([id, { deck }]) => [id, deck]));
  }

  async flags(ids: readonly number[]): Promise<(cardId: number) => number> {
    const records = await this.records(ids);
    return (cardId) => records.get(cardId)?.flags ?? 0;
  }

  async burials(ids: readonly number[]): Promise<Map<number, number>> {
    const buried = [...(await this.records(ids))].filter(([, card]) => isBuried(card.schedule));
    return new Map(buried.map(([id, { schedule }]) => [id, schedule.queue]));
  }

  async dueDates(cards: readonly CardInfo[]): Promise<Map<number, string>> {
    return new Map(await this.anki.call('engine.getDueDates', { cardIds: cardIdsOf(cards) }));
  }

  setFlags(edits: CardEdit<number>[]): Replies {
    return this.update(
      edits.map(({ cardId, before, after }) => ({
        cardId,
        expected: { flags: before },
        values: { flags: after },
      })),
    );
  }

  /** Nothing to do: the engine takes a card out of its filtered deck when it sets `due`. */
  async prepareSchedules(): Promise<void> {}

  setSchedules(edits: ScheduleEdit[]): Replies {
    const updates = edits.map(({ cardId, before, after, removeReviews, addReviews }) => ({
      cardId,
      expected: attributesOf({ ...before, data: undefined }),
      values: attributesOf(changedValues(before, after)),
      removeReviews: removeReviews?.map(({ id }) => id),
      addReviews,
    }));
    return this.update(updates);
  }

  setBuried(cardIds: number[], bury: boolean, queue?: number): Promise<number[]> {
    const manual = queue !== CardQueue.buriedAsSibling;
    return this.anki.call('engine.buryCards', { cardIds, bury, manual });
  }

  remove(cards: CardSnapshot[]): Promise<unknown> {
    const reps = cards.map(({ schedule }) => schedule.reps);
    return this.anki.call('engine.removeCards', { cardIds: cardIdsOf(cards), reps });
  }

  private async update(updates: CardUpdate[]): Replies {
    const made = await this.anki.call('engine.updateCards', { updates });
    return updates.map(
      ({ cardId }, index) => made[index] || writeConflict(`Card ${cardId} was changed meanwhile.`),
    );
  }
}
