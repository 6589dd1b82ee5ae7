import { randomInt, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import type { NoteType } from '@/anki/replies';
import { Failure } from '@/core/failure';
import { type CardRecord, CardRecords, sameSchedule } from '../../cards/card-records';
import { makingCards } from '../../notes/note-checks';
import { NoteReader, sameFields, textOf } from '../../notes/note-reader';
import type { CardSnapshot, NewIds, NoteSnapshot } from '../change';

/** How far back a review's time may move to find a free id, in milliseconds, on each try. */
const SHIFTS_MS = [10, 1000, 1000, 1e4, 1e5, 1e6, 1e7, 1e7];
const UNSYNCED = -1;

export type Wanted = Pick<NoteSnapshot, 'fields' | 'cards'>;

/**
 * Brings cards back under new ids. With their old ones, a second deletion would break the next sync.
 * It works note by note, and the notes of a chunk share each request.
 */
@Injectable()
export class Revival {
  constructor(
    private readonly anki: AnkiClient,
    private readonly notes: NoteReader,
    private readonly records: CardRecords,
  ) {}

  /** Gives a note this text and these cards. Its other cards stay. */
  async revive(
    noteId: number,
    { fields, cards }: Wanted,
    type: NoteType,
  ): Promise<NewIds['cards']> {
    const write = (text: Record<string, string>): Promise<unknown> =>
      this.anki.call('updateNoteFields', { note: { id: noteId, fields: text } });
    let now = await this.look(noteId);
    if (cards.some(({ ord }) => !now.cards.has(ord))) {
      await write(
        makingCards(
          fields,
          cards.map(({ ord }) => ord),
          type,
        ),
      );
      now = await this.look(noteId);
    }
    if (!sameFields(now.fields, fields)) await write(fields);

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

  private async look(
    noteId: number,
  ): Promise<{ fields: Record<string, string>; cards: Map<number, CardRecord> }> {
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

export function isRevived(now: NoteSnapshot | undefined, { fields, cards }: Wanted): boolean {
  const holds = ({ ord, deck, flags, schedule, reviews }: CardSnapshot): boolean => {
    const card = now?.cards.find((other) => other.ord === ord);
    if (card?.deck !== deck || card.flags !== flags) return false;
    return sameSchedule(card.schedule, schedule) && card.reviews.length >= reviews.length;
  };
  return !!now && sameFields(now.fields, fields) && cards.every(holds);
}
