import { randomUUID } from 'node:crypto';
import { inChunks } from '@/core/chunks';
import { groupBy, pageOf, unique } from '@/core/lists';
import { inDecks } from '@/text/search';
import type { CardQuery } from '../client/actions/cards';
import { type CardInfo, CardQueue } from '../client/actions/replies';
import type { AnkiClient } from '../client/client';
import { callForEach, cardIdsOf, type Replies } from '../ports/batch';
import { FLAGS } from '../ports/card-state';
import {
  type CardEdit,
  type CardPage,
  CardPort,
  type CardRecord,
  type ScheduleEdit,
} from '../ports/cards';
import type { DeckTree } from '../ports/deck-tree';
import { attributesOf, changedValues } from '../ports/schedules';
import type { CardSnapshot, Schedule } from '../ports/snapshots';
import { CardRanker } from './card-ranker';
import { MemoryReader } from './memory-reader';
import { RecordReader } from './record-reader';
import { StoredNotes } from './stored-notes';

export class ClassicCards extends CardPort {
  private readonly ranker = new CardRanker(this);
  private readonly reader = new RecordReader(
    this.ports,
    this,
    this.ranker,
    new StoredNotes(this.anki),
  );

  async search({ query, sort, descending = false, ...paging }: CardQuery): Promise<CardPage> {
    const ids = await this.find(query);
    const { offset: start, limit } = paging;
    const sorted = sort
      ? await this.ranker.sort(ids, sort, { descending, start, end: start + limit })
      : ids;
    const cards = await this.read(pageOf(sorted ?? ids, paging).page);
    const [notes, dates, memories] = await Promise.all([
      this.ports.notes.read(unique(cards.map(({ note }) => note))),
      this.dueDates(cards),
      new MemoryReader(this.ports, this.ranker).read(cards),
    ]);
    const dated = cards.map((card) => ({
      ...card,
      dueDate: dates.get(card.cardId),
      memory: memories.get(card.cardId),
    }));
    return { count: ids.length, isSorted: !!sorted, cards: dated, notes };
  }

  count(queries: readonly string[]): Promise<number[]> {
    return inChunks(queries, { first: 20, label: 'Counting cards' }, (chunk) =>
      Promise.all(chunk.map(async (query) => (await this.find(query)).length)),
    );
  }

  records(ids: readonly number[]): Promise<Map<number, CardRecord>> {
    return this.reader.read(ids);
  }

  wholeRecords(ids: readonly number[]): Promise<Map<number, CardRecord>> {
    return this.reader.readWhole(ids);
  }

  async findRecords(query: string): Promise<CardRecord[]> {
    return [...(await this.records(await this.find(query))).values()];
  }

  async homes(ids: readonly number[], tree: DeckTree): Promise<Map<number, string>> {
    const [homes, borrowed] = await Promise.all([
      this.deckNames(ids),
      this.among(ids, 'deck:filtered'),
    ]);
    // A search by deck finds a borrowed card where it is, and at home.
    const lookIn = async (deck: DeckTree['all'][number]): Promise<void> => {
      for (const id of await this.find(`deck:filtered ${inDecks([deck])}`)) {
        if (places.get(id) !== deck.name && borrowed.has(id)) homes.set(id, deck.name);
      }
    };
    const places = new Map(homes);
    if (borrowed.size > 0) await Promise.all(tree.all.map(lookIn));
    return homes;
  }

  /** Searching is far cheaper than reading the cards. */
  async flags(ids: readonly number[]): Promise<(cardId: number) => number> {
    const flagged = [...(await this.among(ids, '-flag:0'))];
    const byFlag = await Promise.all(FLAGS.map((_, flag) => this.among(flagged, `flag:${flag}`)));
    return (cardId) =>
      Math.max(
        byFlag.findIndex((cards) => cards.has(cardId)),
        0,
      );
  }

  async burials(ids: readonly number[]): Promise<Map<number, number>> {
    const [buried, asSiblings] = await Promise.all([
      this.among(ids, 'is:buried'),
      this.among(ids, 'is:buried-sibling'),
    ]);
    const { buriedAsSibling, buriedByUser } = CardQueue;
    return new Map(
      [...buried].map((id) => [id, asSiblings.has(id) ? buriedAsSibling : buriedByUser]),
    );
  }

  async dueDates(cards: readonly CardInfo[]): Promise<Map<number, string>> {
    const dated = cards.filter(({ queue }) => queue > CardQueue.new);
    if (dated.length === 0) return new Map();
    const { study } = this.ports;
    const [today, borrowed] = await Promise.all([
      study.today(),
      this.among(cardIdsOf(dated), 'deck:filtered'),
    ]);
    // A filtered deck overwrites `due`, but searches still see the real day.
    const daysAhead = await this.ranker.measure([...borrowed], 'due');
    const atHome = dated.filter(({ cardId }) => !borrowed.has(cardId));
    const byDay = atHome.find(({ queue }) => queue !== CardQueue.learning);
    const dayNumber = byDay ? await study.dayNumber(byDay) : 0;
    for (const { cardId, queue, due } of atHome) {
      daysAhead.set(
        cardId,
        queue === CardQueue.learning ? -today.daysSince(due * 1000) : due - dayNumber,
      );
    }
    return new Map([...daysAhead].map(([cardId, days]) => [cardId, today.plus(days)]));
  }

  setFlags(edits: CardEdit<number>[]): Replies {
    return callForEach(edits, ({ cardId, after: flags }) =>
      setCardValues(this.anki, cardId, { flags }),
    );
  }

  /** Sends the cards home. In a filtered deck, `due` is only a place in line. */
  async prepareSchedules(ids: number[]): Promise<void> {
    const away = await this.records([...(await this.among(ids, 'deck:filtered'))]);
    const homes = [...groupBy(away.values(), ({ deck }) => deck)];
    await Promise.all(
      homes.map(([deck, cards]) => this.anki.call('changeDeck', { cards: cardIdsOf(cards), deck })),
    );
  }

  setSchedules(edits: ScheduleEdit[]): Replies {
    return callForEach(edits, ({ cardId, before, after }) =>
      setCardValues(this.anki, cardId, changedValues(before, after)),
    );
  }

  /** There is no action for it. Anki's own sets the same queue, and unsuspending finds the old one. */
  async setBuried(
    cards: number[],
    isBuried: boolean,
    queue: number = CardQueue.buriedByUser,
  ): Promise<number[]> {
    if (isBuried) await Promise.all(cards.map((id) => setCardValues(this.anki, id, { queue })));
    else
      await Promise.all([
        this.anki.call('suspend', { cards }),
        this.anki.call('unsuspend', { cards }),
      ]);
    return [];
  }

  /** Single cards can be deleted only along with their deck. */
  remove(cards: CardSnapshot[]): Promise<unknown> {
    const deck = `anki-mcp ${randomUUID()}`;
    return Promise.all([
      this.anki.call('changeDeck', { cards: cardIdsOf(cards), deck }),
      this.ports.decks.remove(deck),
    ]);
  }
}

/** Sets the given values, and no others. */
export function setCardValues(
  anki: AnkiClient,
  card: number,
  values: Partial<Schedule> & { flags?: number },
): Promise<unknown> {
  const attributes = attributesOf(values);
  const [keys, newValues] = [Object.keys(attributes), Object.values(attributes)];
  return anki.call('setSpecificValueOfCard', { card, keys, newValues, warning_check: true });
}
