import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { inChunks } from '@/anki/chunks';
import { AnkiClient } from '@/anki/client';
import { CardQueue, CardType, type CardValues } from '@/anki/replies';
import { ACTIVE, inDecks } from '@/content/search';
import { Failure } from '@/core/failure';
import { unique } from '@/core/lists';
import { DeckReader } from '../decks/deck-reader';
import type { DeckTree } from '../decks/deck-tree';
import { StoredNotes } from '../packages/stored-notes';
import { Calendar } from '../study/calendar';
import type { Schedule } from '../write/change';
import { CardRanker } from './card-ranker';
import { CardReader } from './card-reader';
import { attributesOf, FIRST_TIMESTAMP, queueFor } from './schedules';

/** Measuring one card's memory takes some forty searches. */
const MOST_MEASURED = 1000;

export interface CardRecord {
  cardId: number;
  noteId: number;
  /** The note's. */
  guid?: string;
  /** When it was last changed, in seconds. */
  mod?: number;
  ord: number;
  flags: number;
  /** Its home. */
  deck: string;
  /** It is in a filtered deck. */
  borrowed: boolean;
  schedule: Schedule;
}

type Home = Pick<Row, 'deck' | 'due'>;
type Row = Omit<CardRecord, 'schedule'> & Schedule;

/** What a card holds, to write it back later. A card in a filtered deck is read as if it had gone home. */
@Injectable()
export class CardRecords {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly cards: CardReader,
    private readonly decks: DeckReader,
    private readonly ranker: CardRanker,
    private readonly calendar: Calendar,
    private readonly stored: StoredNotes,
  ) {}

  /** The cards that exist. `exact` may copy the collection's file, for the due time of a borrowed card. */
  async read(ids: readonly number[], { exact = false } = {}): Promise<Map<number, CardRecord>> {
    if (ids.length === 0) return new Map();
    const rows = (await this.capabilities.has('engine.getCards'))
      ? await inChunks(ids, { first: 5000, label: 'Reading cards' }, (cardIds) =>
          this.anki.call('engine.getCards', { cardIds }),
        )
      : await this.readClassic(ids, exact);
    return new Map(rows.map((row) => [row.cardId, recordOf(row)]));
  }

  /** With guids and FSRS memory, which cost more over AnkiConnect. For what is about to be overwritten. */
  async readWhole(ids: readonly number[]): Promise<Map<number, CardRecord>> {
    const records = await this.read(ids, { exact: true });
    const partial = [...records.values()].filter(({ guid }) => guid === undefined);
    const notes = await this.stored.read(unique(partial.map(({ noteId }) => noteId)));
    for (const record of partial) {
      const note = notes.get(record.noteId);
      record.guid = note?.guid;
      record.schedule.data = note?.cards.get(record.cardId)?.data;
    }
    await this.measureMemories(partial.filter(({ schedule }) => schedule.data === undefined));
    return records;
  }

  /** The deck that each card belongs in. Pass real ids. */
  async homes(ids: readonly number[], tree: DeckTree): Promise<Map<number, string>> {
    const [homes, borrowed] = await Promise.all([
      this.cards.deckNames(ids),
      this.cards.among(ids, 'deck:filtered'),
    ]);
    // A search by deck finds a borrowed card where it is, and at home.
    const lookIn = async (deck: DeckTree['all'][number]): Promise<void> => {
      for (const id of await this.cards.find(`deck:filtered ${inDecks([deck])}`)) {
        if (places.get(id) !== deck.name && borrowed.has(id)) homes.set(id, deck.name);
      }
    };
    const places = new Map(homes);
    if (borrowed.size > 0) await Promise.all(tree.all.map(lookIn));
    return homes;
  }

  /** The queue of each of these cards that is buried. */
  async burials(ids: readonly number[]): Promise<Map<number, number>> {
    const [buried, asSiblings] = await Promise.all([
      this.cards.among(ids, 'is:buried'),
      this.cards.among(ids, 'is:buried-sibling'),
    ]);
    const { buriedAsSibling, buriedByUser } = CardQueue;
    return new Map(
      [...buried].map((id) => [id, asSiblings.has(id) ? buriedAsSibling : buriedByUser]),
    );
  }

  /** Sets the given values, and no others. */
  set(card: number, values: Partial<Schedule> & { flags?: number }): Promise<unknown> {
    const attributes = attributesOf(values);
    const [keys, newValues] = [Object.keys(attributes), Object.values(attributes)];
    return this.anki.call('setSpecificValueOfCard', { card, keys, newValues, warning_check: true });
  }

  /** For when the collection's file cannot be read. Of `data`, only FSRS memory can be searched for. */
  private async measureMemories(cards: CardRecord[]): Promise<void> {
    const ids = [
      ...(await this.cards.among(
        cards.map(({ cardId }) => cardId),
        'prop:s>0',
      )),
    ];
    if (ids.length === 0 || ids.length > MOST_MEASURED) return;
    const [stabilities, difficulties] = await Promise.all([
      this.ranker.measure(ids, 'stability'),
      this.ranker.measure(ids, 'exactDifficulty'),
    ]);
    for (const { cardId, schedule } of cards) {
      const [s, d] = [stabilities.get(cardId), difficulties.get(cardId)];
      if (s !== undefined && d !== undefined)
        schedule.data = JSON.stringify({ s: s / 100, d: 1 + d / 1000 });
    }
  }

  private async readClassic(ids: readonly number[], exact: boolean): Promise<Row[]> {
    const [cards, borrowed] = await Promise.all([
      this.cards.values(ids),
      this.cards.among(ids, 'deck:filtered'),
    ]);
    const away = cards.filter(({ cardId }) => borrowed.has(cardId));
    const stored = exact && away.length > 0 ? await this.storedHomes(away) : undefined;
    const unknown = away.filter(({ cardId }) => !stored?.has(cardId));
    const searched = unknown.length > 0 ? await this.sendHome(unknown) : undefined;
    return cards.map((card) => ({
      ...card,
      ...{ noteId: card.note, flags: card.flags ?? 0, deck: card.deckName },
      ...{
        borrowed: borrowed.has(card.cardId),
        ...(stored?.get(card.cardId) ?? searched?.get(card.cardId)),
      },
    }));
  }

  private async storedHomes(cards: CardValues[]): Promise<Map<number, Home>> {
    const [tree, notes] = await Promise.all([
      this.decks.tree(),
      this.stored.read(unique(cards.map(({ note }) => note))),
    ]);
    const names = new Map(tree.all.map(({ id, name }) => [id, name]));
    return new Map(
      cards.flatMap(({ cardId, note }) => {
        const card = notes.get(note)?.cards.get(cardId);
        const deck = card && names.get(card.deckId);
        return deck ? [[cardId, { deck, due: card.due }]] : [];
      }),
    );
  }

  /** A filtered deck overwrites `due` and the deck, and only searches still see the real ones. */
  private async sendHome(cards: CardValues[]): Promise<Map<number, Home>> {
    const ids = cards.map(({ cardId }) => cardId);
    const [homes, positions, days, [reference]] = await Promise.all([
      this.decks.tree().then((tree) => this.homes(ids, tree)),
      this.ranker.measure(ids, 'position'),
      this.ranker.measure(ids, 'due'),
      this.cards.find(`is:review -is:learn -deck:filtered ${ACTIVE}`),
    ]);
    const today = reference && (await this.calendar.dayNumber(await this.cards.get(reference)));
    const dueOf = ({ cardId, type, queue, due }: CardValues): number => {
      if (type === CardType.new) return positions.get(cardId) ?? 0;
      if (due > FIRST_TIMESTAMP) return due;
      if (queue === CardQueue.learning) return Math.floor(Date.now() / 1000);
      if (today !== undefined) return today + (days.get(cardId) ?? 0);
      throw new Failure(
        'conflict',
        `Card ${cardId} is in a filtered deck, where AnkiConnect cannot tell its due date, so this could not be undone.`,
        'The user can empty the filtered deck in Anki first.',
      );
    };
    return new Map(
      cards.map((card) => [card.cardId, { deck: homes.get(card.cardId) ?? '', due: dueOf(card) }]),
    );
  }
}

function recordOf(row: Row): CardRecord {
  const { cardId, noteId, guid, mod, ord, flags, deck, borrowed } = row;
  const { type, due, interval, factor, reps, lapses, left, data } = row;
  const queue = borrowed && row.queue >= 0 ? queueFor(row) : row.queue;
  const schedule = { type, queue, due, interval, factor, reps, lapses, left, data };
  return { cardId, noteId, guid, mod, ord, flags, deck, borrowed, schedule };
}
