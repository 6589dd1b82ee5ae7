import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { FieldSettings } from '@/anki/actions/note-types';
import { Capabilities } from '@/anki/capabilities';
import { inChunks } from '@/anki/chunks';
import { AnkiClient } from '@/anki/client';
import type { NoteType } from '@/anki/replies';
import { sameText } from '@/content/fields';
import { Failure, ignoring } from '@/core/failure';
import { FieldContents } from '../../note-types/field-contents';
import { hasLook, NoteTypeReader, templatesOf } from '../../note-types/note-type-reader';
import type {
  FieldListChange,
  FieldPlace,
  Look,
  LookChange,
  NoteTypeCreation,
  Seen,
} from '../change';
import { halfway, type Writer } from '../writer';

/** One such change rewrites every note of the type. */
const ONE_AT_A_TIME = { first: 1, label: 'Changing note types' };

@Injectable()
export class NoteTypeCreationWriter implements Writer<NoteTypeCreation> {
  readonly pace = ONE_AT_A_TIME;

  constructor(
    private readonly anki: AnkiClient,
    private readonly types: NoteTypeReader,
  ) {}

  send(changes: NoteTypeCreation[]): Promise<unknown>[] {
    return changes.map(({ after }) => this.anki.call('createModel', after));
  }

  readBack(changes: NoteTypeCreation[]): Promise<(NoteType | undefined)[]> {
    return Promise.all(
      changes.map(async ({ after }) => {
        const type = await this.types.find(after.modelName);
        return isDeepStrictEqual(type?.fields, after.inOrderFields) ? type : undefined;
      }),
    );
  }
}

@Injectable()
export class LookWriter implements Writer<LookChange> {
  readonly pace = ONE_AT_A_TIME;

  constructor(
    private readonly anki: AnkiClient,
    private readonly types: NoteTypeReader,
    private readonly contents: FieldContents,
  ) {}

  send(changes: LookChange[]): Promise<unknown>[] {
    return changes.map(({ noteType, after }) => setLook(this.anki, noteType, after));
  }

  readBack(changes: LookChange[]): Promise<(Seen<LookChange> | undefined)[]> {
    return Promise.all(
      changes.map(async ({ noteType, after, newestCard }) => {
        const type = await this.types.get(noteType);
        if (!hasLook(type, after)) return undefined;
        return { addedCards: await this.contents.cardsAfter(newestCard, type) };
      }),
    );
  }

  settle(change: LookChange, seen: Seen<LookChange>): LookChange {
    return { ...change, ...seen };
  }
}

export function setLook(anki: AnkiClient, name: string, look: Look): Promise<unknown> {
  return 'css' in look
    ? anki.call('updateModelStyling', { model: { name, ...look } })
    : anki.call('updateModelTemplates', { model: { name, ...look } });
}

@Injectable()
export class FieldListWriter implements Writer<FieldListChange> {
  readonly pace = ONE_AT_A_TIME;

  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly types: NoteTypeReader,
    private readonly contents: FieldContents,
  ) {}

  send(changes: FieldListChange[]): Promise<unknown>[] {
    return changes.map(({ noteType: modelName, before, after }) => {
      if (!after)
        return this.anki.call('modelFieldRemove', { modelName, fieldName: before?.name ?? '' });
      const place = { modelName, fieldName: after.name, index: after.index };
      if (!before)
        return this.anki
          .call('modelFieldAdd', place)
          .then(() => halfway(this.refill(modelName, after)));
      return before.name === after.name
        ? this.anki.call('modelFieldReposition', place)
        : this.anki.call('modelFieldRename', {
            modelName,
            oldFieldName: before.name,
            newFieldName: after.name,
          });
    });
  }

  async readBack(
    changes: FieldListChange[],
    replies: Promise<unknown>,
  ): Promise<(Seen<FieldListChange> | undefined)[]> {
    await replies;
    return Promise.all(
      changes.map(async ({ noteType, before, after, newestCard }) => {
        const type = await this.types.get(noteType);
        if (after) return (await this.holds(type, after)) ? {} : undefined;
        if (type.fields.includes(before?.name ?? '')) return undefined;
        return {
          addedCards: await this.contents.cardsAfter(newestCard, type),
          templatesLeft: templatesOf(type),
        };
      }),
    );
  }

  settle(change: FieldListChange, seen: Seen<FieldListChange>): FieldListChange {
    return { ...change, ...seen };
  }

  private async refill(
    noteType: string,
    { name, texts = [], templates, settings }: FieldPlace,
  ): Promise<void> {
    await inChunks(texts, { first: 25, label: 'Restoring text' }, (chunk) =>
      Promise.all(
        chunk.map(([id, text]) =>
          this.anki.call('updateNoteFields', { note: { id, fields: { [name]: text } } }),
        ),
      ),
    );
    if (templates) await setLook(this.anki, noteType, { templates });
    if (settings) await this.configure({ modelName: noteType, fieldName: name }, settings);
  }

  private async configure(
    field: { modelName: string; fieldName: string },
    settings: FieldSettings,
  ): Promise<unknown> {
    if (await this.capabilities.has('engine.setFieldSettings'))
      return this.anki.call('engine.setFieldSettings', { ...field, settings });
    const { font, size: fontSize, description } = settings;
    return Promise.all([
      this.anki.call('modelFieldSetFont', { ...field, font }),
      this.anki.call('modelFieldSetFontSize', { ...field, fontSize }),
      this.anki.call('modelFieldSetDescription', { ...field, description }),
    ]).catch(ignoring('unsupported'));
  }

  private async holds(type: NoteType, { name, index, texts }: FieldPlace): Promise<boolean> {
    if (type.fields[index] !== name) return false;
    const held = new Map(texts && (await this.contents.texts(type, name)));
    if (texts?.some(([noteId, text]) => !sameText(held.get(noteId) ?? '', text))) {
      throw new Failure('ankiError', `The field "${name}" is back, but not all of its text.`);
    }
    return true;
  }
}
