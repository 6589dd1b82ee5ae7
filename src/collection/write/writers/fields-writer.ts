import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { failureFrom } from '@/anki/errors';
import { holdsFields, NoteReader } from '../../notes/note-reader';
import type { FieldsChange, Seen } from '../change';
import { notesOf, type Writer } from '../writer';

@Injectable()
export class FieldsWriter implements Writer<FieldsChange> {
  readonly pace = { first: 25, label: 'Editing notes' };

  constructor(
    protected readonly anki: AnkiClient,
    private readonly notes: NoteReader,
  ) {}

  send(changes: FieldsChange[]): Promise<unknown>[] {
    return changes.map((change) => this.anki.call('updateNoteFields', { note: editOf(change) }));
  }

  async readBack(changes: FieldsChange[]): Promise<(Seen<FieldsChange> | undefined)[]> {
    const notes = await this.notes.read(notesOf(changes));
    return changes.map(({ noteId, after }) => {
      const note = notes.get(noteId);
      return note && holdsFields(note, after) ? { cardIds: note.cards } : undefined;
    });
  }

  settle(
    { newestCard = Infinity, ...change }: FieldsChange,
    { cardIds }: Seen<FieldsChange>,
  ): FieldsChange {
    const addedCards = cardIds.filter((id) => id > newestCard);
    return addedCards.length > 0 ? { ...change, addedCards } : change;
  }
}

export class BulkFieldsWriter extends FieldsWriter {
  override readonly pace = { first: 1000, label: 'Editing notes' };

  override send(changes: FieldsChange[]): Promise<unknown>[] {
    const call = this.anki.call('engine.updateNotes', { notes: changes.map(editOf) });
    return changes.map(async (_, index) => {
      const refusal = (await call)[index];
      if (refusal) throw failureFrom('engine.updateNotes', refusal);
    });
  }
}

function editOf({
  noteId: id,
  before,
  after,
}: FieldsChange): { id: number } & Record<'fields' | 'expected', Record<string, string>> {
  return { id, fields: after, expected: before };
}
