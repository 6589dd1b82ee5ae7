import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { sameText } from '@/content/fields';
import { withFieldFilled } from '@/content/search';
import { hasLook, lookLike, NoteTypeReader, templatesOf } from '../../note-types/note-type-reader';
import type { FieldListChange, LookChange } from '../change';
import { type Guard, type Interference, overwriting } from './guard';

const edited = (noteType: string): string => `The note type "${noteType}" was edited meanwhile.`;

@Injectable()
export class LookGuard implements Guard<LookChange> {
  readonly canPutBack = true;

  constructor(private readonly types: NoteTypeReader) {}

  check(changes: LookChange[]): Promise<(Interference<LookChange> | undefined)[]> {
    return Promise.all(
      changes.map(async (change) => {
        const { noteType, before, after } = change;
        const type = await this.types.find(noteType);
        const now = type && lookLike(before, type);
        if (!now) return { reason: edited(noteType) };
        const isUntouched = hasLook(type, before) || hasLook(type, after);
        return isUntouched ? undefined : overwriting(change, now, edited(noteType));
      }),
    );
  }
}

@Injectable()
export class FieldListGuard implements Guard<FieldListChange> {
  readonly canPutBack = true;

  constructor(
    private readonly anki: AnkiClient,
    private readonly types: NoteTypeReader,
  ) {}

  check(changes: FieldListChange[]): Promise<(Interference<FieldListChange> | undefined)[]> {
    return Promise.all(changes.map((change) => this.checkOne(change)));
  }

  private async checkOne({
    noteType,
    noteTypeId,
    before,
    after,
  }: FieldListChange): Promise<Interference<FieldListChange> | undefined> {
    // Reading every note again would freeze Anki, so of a field that goes only the recent ones are read.
    const isRemoval = before && !after && noteTypeId !== undefined;
    const [type, filled, recent] = await Promise.all([
      this.types.find(noteType),
      isRemoval
        ? this.anki.call('findNotes', { query: withFieldFilled(noteTypeId, before.index) })
        : [],
      isRemoval ? this.anki.call('notesInfo', { query: `mid:${noteTypeId} edited:1` }) : [],
    ]);
    const isAsPlanned = before
      ? type?.fields[before.index] === before.name
      : !type?.fields.includes(after?.name ?? '');
    if (!type || !isAsPlanned) return { reason: edited(noteType) };
    if (!isRemoval) return undefined;

    const planned = new Map(before.texts);
    const now = new Map(planned);
    for (const note of recent)
      if (note) now.set(note.noteId, note.fields[before.name]?.value ?? '');
    const changed = filled.find((id) => !sameText(now.get(id) ?? '?', planned.get(id) ?? ''));
    if (changed === undefined) return undefined;
    const field = {
      ...before,
      texts: [...now].filter(([, text]) => text),
      templates: templatesOf(type),
    };
    const back: FieldListChange = { kind: 'fieldList', noteType, before: null, after: field };
    return {
      reason: `The field ${before.name} of note ${changed} was edited meanwhile.`,
      putBack: { before: field, changes: () => [back] },
    };
  }
}
