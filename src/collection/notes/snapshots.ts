import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/replies';
import { CardReader } from '../cards/card-reader';
import { CardRecords } from '../cards/card-records';
import type { NoteSnapshot } from '../write/change';
import { NoteReader, textOf } from './note-reader';

/** Reads notes whole: their text, and each card with its history. */
@Injectable()
export class Snapshots {
  constructor(
    private readonly notes: NoteReader,
    private readonly cards: CardReader,
    private readonly records: CardRecords,
  ) {}

  /** The notes that exist, by id, in the order asked. */
  async read(noteIds: readonly number[]): Promise<Map<number, NoteSnapshot>> {
    return this.of([...(await this.notes.read(noteIds)).values()]);
  }

  of(notes: readonly NoteInfo[]): Promise<Map<number, NoteSnapshot>> {
    return this.assemble(notes, (ids) => this.records.readWhole(ids));
  }

  /** Cheaper, since it may lack guids and FSRS memory. For checking a write. */
  async glance(noteIds: readonly number[]): Promise<Map<number, NoteSnapshot>> {
    const notes = await this.notes.read(noteIds);
    return this.assemble([...notes.values()], (ids) => this.records.read(ids));
  }

  private async assemble(
    notes: readonly NoteInfo[],
    readCards: CardRecords['read'],
  ): Promise<Map<number, NoteSnapshot>> {
    const cardIds = notes.flatMap(({ cards }) => cards);
    const [records, logs] = await Promise.all([readCards(cardIds), this.cards.logs(cardIds)]);
    return new Map(
      notes.map((note) => {
        const own = note.cards.flatMap((id) => records.get(id) ?? []);
        const cards = own.map(({ cardId, ord, deck, flags, mod, schedule, borrowed }) => ({
          ...{ cardId, ord, deck, flags, mod, schedule, borrowed: borrowed || undefined },
          reviews: logs.get(cardId) ?? [],
        }));
        return [note.noteId, { ...textOf(note), guid: own[0]?.guid, mod: note.mod, cards }];
      }),
    );
  }
}
