import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { sameText } from '@/content/fields';
import { withFieldFilled } from '@/content/search';
import { ignoring } from '@/core/failure';
import { templatesLike } from '../../note-types/note-type-reader';
import type { FieldListChange, Look, LookChange } from '../change';
import { type Guard, type Interference, overwriting } from './guard';

// These guards avoid `findModelsByName`. AnkiConnect answers it with the very object that a later write
// of the same request changes, and so shows that write.

const edited = (noteType: string): string => `The note type "${noteType}" was edited meanwhile.`;

@Injectable()
export class LookGuard implements Guard<LookChange> {
  readonly canPutBack = true;

  constructor(private readonly anki: AnkiClient) {}

  check(changes: LookChange[]): Promise<(Interference<LookChange> | undefined)[]> {
    return Promise.all(
      changes.map(async (change) => {
        const { noteType, before, after } = change;
        const now = await this.read(noteType, before).catch(ignoring('notFound'));
        if (!now) return { reason: edited(noteType) };
        const isUntouched = isDeepStrictEqual(now, before) || isDeepStrictEqual(now, after);
        return isUntouched ? undefined : overwriting(change, now, edited(noteType));
      }),
    );
  }

  private async read(modelName: string, like: Look): Promise<Look | undefined> {
    if ('css' in like) return this.anki.call('modelStyling', { modelName });
    return templatesLike(like.templates, await this.anki.call('modelTemplates', { modelName }));
  }
}

@Injectable()
export class FieldListGuard implements Guard<FieldListChange> {
  readonly canPutBack = true;

  constructor(private readonly anki: AnkiClient) {}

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
    const [fields, templates, filled, recent] = await Promise.all([
      this.anki.call('modelFieldNames', { modelName: noteType }).catch(ignoring('notFound')),
      this.anki.call('modelTemplates', { modelName: noteType }).catch(ignoring('notFound')),
      isRemoval
        ? this.anki.call('findNotes', { query: withFieldFilled(noteTypeId, before.index) })
        : [],
      isRemoval ? this.anki.call('notesInfo', { query: `mid:${noteTypeId} edited:1` }) : [],
    ]);
    const isAsPlanned = before
      ? fields?.[before.index] === before.name
      : !fields?.includes(after?.name ?? '');
    if (!fields || !isAsPlanned) return { reason: edited(noteType) };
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
      templates,
    };
    const back: FieldListChange = { kind: 'fieldList', noteType, before: null, after: field };
    return {
      reason: `The field ${before.name} of note ${changed} was edited meanwhile.`,
      putBack: { before: field, changes: () => [back] },
    };
  }
}
