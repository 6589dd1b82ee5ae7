import { Injectable } from '@nestjs/common';
import { inChunks } from '@/anki/chunks';
import { AnkiClient } from '@/anki/client';
import type { CardInfo, CardValues, Review } from '@/anki/replies';
import { inDecks } from '@/content/search';
import { ascending } from '@/core/lists';
import type { Deck } from '../decks/deck-tree';
import { unknownIds } from '../unknown-ids';
import { FLAGS } from './card-state';

@Injectable()
export class CardReader {
  constructor(private readonly anki: AnkiClient) {}

  /** Matching ids, oldest first. */
  async find(query: string): Promise<number[]> {
    return ascending(await this.anki.call('findCards', { query }));
  }

  /** How many cards each search finds. */
  count(queries: readonly string[]): Promise<number[]> {
    return inChunks(queries, { first: 20, label: 'Counting cards' }, (chunk) =>
      Promise.all(chunk.map(async (query) => (await this.find(query)).length)),
    );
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

  async modTimes(ids: readonly number[]): Promise<Map<number, number | undefined>> {
    const times = await inChunks(ids, { first: 5000, label: 'Reading cards' }, (cards) =>
      this.anki.call('cardsModTime', { cards }),
    );
    return new Map(times.flatMap((time) => (time ? [[time.cardId, time.mod]] : [])));
  }

  /** Each card's flag, 0 for none. Searching is far cheaper than reading them. */
  async flags(ids: readonly number[]): Promise<(cardId: number) => number> {
    const flagged = [...(await this.among(ids, '-flag:0'))];
    const byFlag = await Promise.all(FLAGS.map((_, flag) => this.among(flagged, `flag:${flag}`)));
    return (cardId) =>
      Math.max(
        byFlag.findIndex((cards) => cards.has(cardId)),
        0,
      );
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

  /** How many matching cards lie in each deck itself, not in its subdecks. */
  async countByDeck(query: string, decks: readonly Deck[]): Promise<(deck: Deck) => number> {
    const [atHome, borrowed] = await Promise.all([
      inChunks(decks, { first: 50, label: 'Counting cards' }, (chunk) =>
        Promise.all(chunk.map((deck) => this.find(`${inDecks([deck])} -deck:filtered (${query})`))),
      ),
      // A search by deck finds these twice: where they are, and at home.
      this.find(`deck:filtered (${query})`).then((ids) => this.deckNames(ids)),
    ]);
    const counts = new Map(decks.map(({ name }, index) => [name, atHome[index]?.length ?? 0]));
    for (const name of borrowed.values()) counts.set(name, (counts.get(name) ?? 0) + 1);
    return ({ name }) => counts.get(name) ?? 0;
  }
}
