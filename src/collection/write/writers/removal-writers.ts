import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { CardReader } from '../../cards/card-reader';
import { NoteReader } from '../../notes/note-reader';
import type { Removal } from '../change';
import { cardsOf, notesOf, type Writer } from '../writer';
import { Revival } from './revival';

@Injectable()
export class NoteRemovalWriter implements Writer<Removal> {
  readonly pace = { first: 500, label: 'Deleting notes' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly notes: NoteReader,
  ) {}

  send(changes: Removal[]): Promise<unknown>[] {
    const call = this.anki.call('deleteNotes', { notes: notesOf(changes) });
    return changes.map(() => call);
  }

  async readBack(changes: Removal[]): Promise<(true | undefined)[]> {
    const left = await this.notes.existing(notesOf(changes));
    return changes.map(({ noteId }) => !left.has(noteId) || undefined);
  }
}

@Injectable()
export class CardRemovalWriter implements Writer<Removal> {
  readonly pace = { first: 500, label: 'Deleting cards' };

  constructor(
    private readonly cards: CardReader,
    private readonly revival: Revival,
  ) {}

  send(changes: Removal[]): Promise<unknown>[] {
    const call = this.revival.removeCards(changes.flatMap(({ before }) => cardsOf(before.cards)));
    return changes.map(() => call);
  }

  async readBack(changes: Removal[]): Promise<(true | undefined)[]> {
    const left = await this.cards.among(changes.flatMap(({ before }) => cardsOf(before.cards)));
    return changes.map(
      ({ before }) => !before.cards.some(({ cardId }) => left.has(cardId)) || undefined,
    );
  }
}
