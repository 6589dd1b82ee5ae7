import { Failure } from '@/core/failure';
import { unique } from '@/core/lists';
import { ACTIVE } from '@/text/search';
import { CardQueue, CardType, type CardValues } from '../client/actions/replies';
import { type CardPort, type CardRecord, type CardRow, recordOf } from '../ports/cards';
import type { Ports } from '../ports/port';
import { FIRST_TIMESTAMP } from '../ports/schedules';
import type { CardRanker } from './card-ranker';
import type { StoredNotes } from './stored-notes';

/** Measuring one card's memory takes some forty searches. */
const MOST_MEASURED = 1000;
const REVIEW_CARD_AT_HOME = `is:review -is:learn -deck:filtered ${ACTIVE}`;

type Home = Pick<CardRow, 'deck' | 'due'>;

/** Reads what cards hold. AnkiConnect tells no guid or FSRS memory, and no home of a card in a filtered deck. */
export class RecordReader {
  constructor(
    private readonly ports: Ports,
    private readonly cards: CardPort,
    private readonly ranker: CardRanker,
    private readonly stored: StoredNotes,
  ) {}

  async readWhole(ids: readonly number[]): Promise<Map<number, CardRecord>> {
    const records = await this.read(ids, { exact: true });
    const partial = [...records.values()];
    const notes = await this.stored.read(unique(partial.map(({ noteId }) => noteId)));
    for (const record of partial) {
      const note = notes.get(record.noteId);
      record.guid = note?.guid;
      record.schedule.data = note?.cards.get(record.cardId)?.data;
    }
    await this.measureMemories(partial.filter(({ schedule }) => schedule.data === undefined));
    return records;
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

  /** `exact` may copy the collection's file, for the due time of a borrowed card. */
  async read(ids: readonly number[], { exact = false } = {}): Promise<Map<number, CardRecord>> {
    const [cards, borrowed] = await Promise.all([
      this.cards.values(ids),
      this.cards.among(ids, 'deck:filtered'),
    ]);
    const away = cards.filter(({ cardId }) => borrowed.has(cardId));
    // Searches tell a due date only by comparison with a review card that is at home.
    const [reference] = away.length > 0 ? await this.cards.find(REVIEW_CARD_AT_HOME) : [];
    const stored =
      away.length > 0 && (exact || !reference) ? await this.storedHomes(away) : undefined;
    const unknown = away.filter(({ cardId }) => !stored?.has(cardId));
    const searched = unknown.length > 0 ? await this.searchHomes(unknown, reference) : undefined;
    const rows = cards.map((card) => ({
      ...card,
      ...{ noteId: card.note, flags: card.flags ?? 0, deck: card.deckName },
      ...{
        borrowed: borrowed.has(card.cardId),
        ...(stored?.get(card.cardId) ?? searched?.get(card.cardId)),
      },
    }));
    return new Map(rows.map((row) => [row.cardId, recordOf(row)]));
  }

  private async storedHomes(cards: CardValues[]): Promise<Map<number, Home>> {
    const [tree, notes] = await Promise.all([
      this.ports.decks.tree(),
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
  private async searchHomes(cards: CardValues[], reference?: number): Promise<Map<number, Home>> {
    const ids = cards.map(({ cardId }) => cardId);
    const [homes, positions, days] = await Promise.all([
      this.ports.decks.tree().then((tree) => this.cards.homes(ids, tree)),
      this.ranker.measure(ids, 'position'),
      this.ranker.measure(ids, 'due'),
    ]);
    const today = reference && (await this.ports.study.dayNumber(await this.cards.get(reference)));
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
