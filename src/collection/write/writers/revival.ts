import { randomInt, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { type NoteType, UNSYNCED } from '@/anki/replies';
import { Failure } from '@/core/failure';
import { type CardRecord, CardRecords } from '../../cards/card-records';
import { makingCards } from '../../notes/note-checks';
import { NoteReader, sameFields, textOf } from '../../notes/note-reader';
import type { CardSnapshot, NewIds } from '../change';

/** How far back a review's time may move to find a free id, in milliseconds, on each try. */
const SHIFTS_MS = [10, 1000, 1000, 1e4, 1e5, 1e6, 1e7, 1e7];

type Fields = Record<string, string>;

/**
 * Brings cards back over AnkiConnect, under new ids. With their old ones, a second deletion would break
 * the next sync. It works note by note, and the notes of a chunk share each request.
 */
@Injectable()
export class Revival {
  constructor(
    private readonly anki: AnkiClient,
    private readonly notes: NoteReader,
    private readonly records: CardRecords,
  ) {}

  /** Gives a note these cards. Its text and its other cards stay. */
  async revive(noteId: number, cards: CardSnapshot[], type: NoteType): Promise<NewIds['cards']> {
    let now = await this.look(noteId);
    if (cards.some(({ ord }) => !now.cards.has(ord))) {
      await this.makeCards(noteId, now.fields, cards, type);
      now = await this.look(noteId);
    }
    const pairs = await Promise.all(
      cards.map(async (card): Promise<NewIds['cards']> => {
        const successor = now.cards.get(card.ord);
        if (!successor)
          throw new Failure('ankiError', `Anki would not make card ${card.cardId} again.`);
        if (successor.cardId === card.cardId) return [];
        await this.fill(successor, card);
        return [[card.cardId, successor.cardId]];
      }),
    );
    return pairs.flat();
  }

  /** AnkiConnect deletes single cards only along with their deck. */
  async removeCards(cards: number[]): Promise<void> {
    if (cards.length === 0) return;
    const deck = `anki-mcp ${randomUUID()}`;
    await Promise.all([
      this.anki.call('changeDeck', { cards, deck }),
      this.anki.call('deleteDecks', { decks: [deck], cardsToo: true }),
    ]);
  }

  /** Anki makes cards for text that calls for them. It is written and taken back in one request. */
  private async makeCards(
    id: number,
    fields: Fields,
    cards: CardSnapshot[],
    type: NoteType,
  ): Promise<void> {
    const write = (text: Fields): Promise<unknown> =>
      this.anki.call('updateNoteFields', { note: { id, fields: text } });
    const [[overwritten]] = await Promise.all([
      this.anki.call('notesInfo', { notes: [id] }),
      write(
        makingCards(
          fields,
          cards.map(({ ord }) => ord),
          type,
        ),
      ),
      write(fields),
    ]);
    const theirs = overwritten ? textOf(overwritten).fields : fields;
    if (!sameFields(theirs, fields)) await write(theirs);
  }

  private async look(noteId: number): Promise<{ fields: Fields; cards: Map<number, CardRecord> }> {
    const note = await this.notes.get(noteId);
    const records = [...(await this.records.read(note.cards)).values()];
    return { fields: textOf(note).fields, cards: new Map(records.map((card) => [card.ord, card])) };
  }

  private async fill(
    { cardId, deck, borrowed }: CardRecord,
    former: CardSnapshot,
  ): Promise<unknown> {
    const isAway = deck !== former.deck || borrowed;
    return Promise.all([
      isAway && this.anki.call('changeDeck', { cards: [cardId], deck: former.deck }),
      this.records.set(cardId, { ...former.schedule, flags: former.flags }),
      former.reviews.length > 0 && this.copyLog(cardId, former),
    ]);
  }

  /** A review's id is its time, and the old rows stay in Anki's log, so each copy is a moment earlier. */
  private async copyLog(
    cardId: number,
    former: CardSnapshot,
    [range = 1, ...wider] = SHIFTS_MS,
  ): Promise<unknown> {
    const shift = 1 + randomInt(range);
    const reviews = former.reviews.map(({ id, ease, ivl, lastIvl, factor, time, type }) => {
      return [id - shift, cardId, UNSYNCED, ease, ivl, lastIvl, factor, time, type];
    });
    return this.anki.call('insertReviews', { reviews }).catch((error: unknown) => {
      if (!(error instanceof Failure) || error.code !== 'ankiError' || wider.length === 0)
        throw error;
      return this.copyLog(cardId, former, wider);
    });
  }
}
