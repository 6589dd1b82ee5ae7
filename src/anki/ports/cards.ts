import { inChunks } from '@/core/chunks';
import { ascending } from '@/core/lists';
import { inDecks } from '@/text/search';
import type { CardQuery, Memory } from '../client/actions/cards';
import type { CardInfo, CardValues, NoteInfo, Review } from '../client/actions/replies';
import type { Replies } from './batch';
import type { Deck, DeckTree } from './deck-tree';
import { Port } from './port';
import { queueFor } from './schedules';
import type { CardSnapshot, Schedule } from './snapshots';
import { unknownIds } from './unknown-ids';

/** What a card holds, to write it back later. One in a filtered deck is read as if it had gone home. */
export interface CardRecord extends Omit<CardSnapshot, 'borrowed' | 'reviews'> {
  noteId: number;
  /** The note's. */
  guid?: string;
  borrowed: boolean;
}

export type CardRow = Omit<CardRecord, 'schedule'> & Schedule;

export interface CardPage {
  count: number;
  /** False if no card has a value to sort by. */
  isSorted: boolean;
  cards: (CardInfo & { dueDate?: string; memory?: Memory })[];
  notes: Map<number, NoteInfo>;
}

export interface CardEdit<Value> {
  cardId: number;
  before: Value;
  after: Value;
}

export interface ScheduleEdit extends CardEdit<Schedule> {
  /** Rows of the card's log that go or come with it. */
  removeReviews?: Review[];
  addReviews?: Review[];
}

export abstract class CardPort extends Port {
  /** One page of a search, with what a list of cards shows. */
  abstract search(query: CardQuery): Promise<CardPage>;
  /** How many cards each search finds. */
  abstract count(queries: readonly string[]): Promise<number[]>;
  /** The cards that exist. Guids and FSRS memory may be missing. */
  abstract records(ids: readonly number[]): Promise<Map<number, CardRecord>>;
  /** With guids and FSRS memory, which can cost more. For what is about to be overwritten. */
  abstract wholeRecords(ids: readonly number[]): Promise<Map<number, CardRecord>>;
  abstract findRecords(query: string): Promise<CardRecord[]>;
  /** The deck that each card belongs in. Pass real ids. */
  abstract homes(ids: readonly number[], tree: DeckTree): Promise<Map<number, string>>;
  /** Each card's flag, 0 for none. */
  abstract flags(ids: readonly number[]): Promise<(cardId: number) => number>;
  /** The queue of each of these cards that is buried, which tells who buried it. */
  abstract burials(ids: readonly number[]): Promise<Map<number, number>>;
  /** New, suspended and buried cards have no date. */
  abstract dueDates(cards: readonly CardInfo[]): Promise<Map<number, string>>;

  abstract setFlags(edits: CardEdit<number>[]): Replies;
  /** Call it before `setSchedules`. */
  abstract prepareSchedules(ids: number[]): Promise<void>;
  abstract setSchedules(edits: ScheduleEdit[]): Replies;

  /** `queue` tells who buries them. Gives the cards that it is known to have left alone, since they are suspended. */
  abstract setBuried(ids: number[], isBuried: boolean, queue?: number): Promise<number[]>;
  /** Deletes cards whose notes keep others. Where it can, Anki refuses if one was studied since its snapshot. */
  abstract remove(cards: CardSnapshot[]): Promise<unknown>;

  /** Matching ids, oldest first. */
  async find(query: string): Promise<number[]> {
    return ascending(await this.anki.call('findCards', { query }));
  }

  async matches(cardId: number, query: string): Promise<boolean> {
    return (await this.find(`cid:${cardId} (${query})`)).length > 0;
  }

  /** Those of these cards that exist, and match if a query is given. */
  async among(ids: readonly number[], query = ''): Promise<Set<number>> {
    return new Set(
      await inChunks(ids, { first: 5000, label: 'Checking cards' }, (chunk) =>
        this.anki.call('findCards', { query: `cid:${chunk.join(',')} ${query}` }),
      ),
    );
  }

  /** The same in one request, however many there are. */
  async amongAtOnce(ids: readonly number[], query = ''): Promise<Set<number>> {
    return new Set(await this.anki.call('findCards', { query: `cid:${ids.join(',')} ${query}` }));
  }

  /** The cards that exist, in the order asked. Anki renders each, so ask for few. */
  async read(ids: readonly number[]): Promise<CardInfo[]> {
    const cards = await inChunks(ids, { first: 400, label: 'Reading cards' }, (cards) =>
      this.anki.call('cardsInfo', { cards }),
    );
    return cards.filter((card) => card !== undefined);
  }

  /** The same for any number. The renderings go chunk by chunk, since each can be 100 kB. */
  values(ids: readonly number[]): Promise<CardValues[]> {
    return inChunks(ids, { first: 200, label: 'Reading cards' }, async (cards) =>
      (await this.anki.call('cardsInfo', { cards })).flatMap((card) =>
        card ? { ...card, question: undefined, answer: undefined, fields: undefined } : [],
      ),
    );
  }

  async get(cardId: number): Promise<CardInfo> {
    const [card] = await this.read([cardId]);
    if (!card) throw unknownIds('card', [cardId]);
    return card;
  }

  /** The deck name of each card. Anki files an unknown id under Default, so pass real ones. */
  async deckNames(ids: readonly number[]): Promise<Map<number, string>> {
    const pairs = await inChunks(ids, { first: 5000, label: 'Reading cards' }, async (cards) =>
      Object.entries(await this.anki.call('getDecks', { cards })).flatMap(([deck, inDeck]) =>
        inDeck.map((id) => [id, deck] as const),
      ),
    );
    return new Map(pairs);
  }

  /**
   * The same for the cards that a search finds, without their ids. It leaves out those in filtered decks, which
   * a search by deck finds in two places.
   *
   * A search for each deck would take longer. So the decks are numbered from 1, and there is a search for each
   * bit: those that find a card spell its deck's number.
   */
  async decksOfMatches(query: string, decks: readonly Deck[]): Promise<Map<number, string>> {
    const bits = Array.from(decks.length.toString(2), (_, place) => 2 ** place);
    const numbers = new Map<number, number>();
    await Promise.all(
      bits.map(async (bit) => {
        // The double negation makes SQLite read the table in order, which is faster than its index of decks.
        const withBit = `-(-${inDecks(decks.filter((_, index) => (index + 1) & bit))})`;
        const search = { query: `-deck:filtered (${query}) ${withBit}` };
        for (const id of await this.anki.call('findCards', search))
          numbers.set(id, (numbers.get(id) ?? 0) + bit);
      }),
    );
    const names = new Map<number, string>();
    numbers.forEach((number, id) => names.set(id, decks[number - 1]?.name ?? ''));
    return names;
  }

  async modTimes(ids: readonly number[]): Promise<Map<number, number | undefined>> {
    const times = await inChunks(ids, { first: 5000, label: 'Reading cards' }, (cards) =>
      this.anki.call('cardsModTime', { cards }),
    );
    return new Map(times.flatMap((time) => (time ? [[time.cardId, time.mod]] : [])));
  }

  /** Each card's log, oldest first. */
  async reviews(cards: number[]): Promise<(cardId: number) => Review[]> {
    const byCard = await this.anki.call('getReviewsOfCards', { cards });
    return (cardId) => (byCard[cardId] ?? []).toSorted((a, b) => a.id - b.id);
  }

  /** The same for any number of cards. */
  async logs(ids: readonly number[]): Promise<Map<number, Review[]>> {
    return new Map(
      await inChunks(ids, { first: 1000, label: 'Reading reviews' }, async (cards) => {
        const logOf = await this.reviews(cards);
        return cards.map((id) => [id, logOf(id)] as const);
      }),
    );
  }
}

export function recordOf(row: CardRow): CardRecord {
  const { cardId, noteId, guid, mod, ord, flags, deck, borrowed } = row;
  const { type, due, interval, factor, reps, lapses, left, data } = row;
  const queue = borrowed && row.queue >= 0 ? queueFor(row) : row.queue;
  const schedule = { type, queue, due, interval, factor, reps, lapses, left, data };
  return { cardId, noteId, guid, mod, ord, flags, deck, borrowed, schedule };
}
