import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { failureFrom } from '@/anki/errors';
import { Failure } from '@/core/failure';
import { holdsFields, NoteReader } from '../../notes/note-reader';
import type { FieldsChange, Seen } from '../change';
import { spared } from '../outcome';
import { notesOf, type Reply, type Writer } from '../writer';

@Injectable()
export class FieldsWriter implements Writer<FieldsChange> {
  readonly pace = { first: 25, label: 'Editing notes' };
  readonly isConditional: boolean = false;

  constructor(
    protected readonly anki: AnkiClient,
    private readonly notes: NoteReader,
  ) {}

  send(changes: FieldsChange[]): Promise<unknown>[] {
    return changes.map(({ noteId: id, after: fields }) =>
      this.anki.call('updateNoteFields', { note: { id, fields } }),
    );
  }

  async readBack(
    changes: FieldsChange[],
    pending: Promise<Reply[]>,
  ): Promise<(Seen<FieldsChange> | undefined)[]> {
    const [notes, replies] = await Promise.all([this.notes.read(notesOf(changes)), pending]);
    return changes.map(({ noteId, after }, index) => {
      const note = notes.get(noteId);
      const isMade =
        (this.isConditional && !(replies[index] instanceof Failure)) || holdsFields(note, after);
      return isMade ? { cardIds: note?.cards ?? [] } : undefined;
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

/** Its read-back is a request of its own, which may see a later edit. So the engine's word counts. */
export class BulkFieldsWriter extends FieldsWriter {
  override readonly isConditional = true;
  override readonly pace = { first: 1000, label: 'Editing notes' };

  override send(changes: FieldsChange[]): Promise<unknown>[] {
    const notes = changes.map(({ noteId: id, before, after }) => ({
      id,
      fields: after,
      expected: before,
    }));
    const call = this.anki.call('engine.updateNotes', { notes });
    return changes.map(async ({ noteId }, index) => {
      const refusal = (await call)[index];
      if (!refusal) return;
      const failure = failureFrom('engine.updateNotes', refusal);
      const verb = { conflict: 'edited', notFound: 'deleted' }[failure.code as string];
      throw verb ? spared(`Note ${noteId} was ${verb} meanwhile.`) : failure;
    });
  }
}
