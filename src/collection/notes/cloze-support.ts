import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import type { NoteType } from '@/anki/replies';
import { type NewerForm, newerFormsIn } from '@/content/cloze';
import { type Failure, invalid } from '@/core/failure';
import type { FieldsChange } from '../write/change';
import { clozeFieldsOf } from './note-checks';

type Fields = Readonly<Record<string, string>>;

/** Older versions of Anki show some kinds of cloze as text, and AnkiConnect does not tell its version. */
@Injectable()
export class ClozeSupport {
  constructor(private readonly anki: AnkiClient) {}

  /** Names a kind of cloze that is new in these fields, and that this Anki does not read. */
  async flawIn(type: NoteType, fields: Fields, old: Fields = {}): Promise<Failure | undefined> {
    for (const [name, text] of Object.entries(fields)) {
      for (const form of newerFormsIn(text)) {
        const isOld = newerFormsIn(old[name] ?? '').some(({ sample }) => sample === form.sample);
        if (isOld || !clozeFieldsOf(type).includes(name)) continue;
        if (!(await this.reads(form, type, name)))
          return invalid(`This version of Anki does not read ${form.name}.`, form.instead);
      }
    }
    return undefined;
  }

  async flawInEdit(type: NoteType, change?: FieldsChange): Promise<Failure | undefined> {
    return change && this.flawIn(type, change.after, change.before);
  }

  /** Anki would refuse a cloze note in which it finds no cloze. Nothing is added. */
  private async reads(form: NewerForm, type: NoteType, field: string): Promise<boolean> {
    const [deckName = ''] = Object.keys(await this.anki.call('deckNamesAndIds'));
    const fields = { [type.fields[0] ?? '']: '.', [field]: form.sample };
    const note = { deckName, modelName: type.name, fields };
    const [canAdd] = await this.anki.call('canAddNotes', {
      notes: [{ ...note, options: { allowDuplicate: true } }],
    });
    return canAdd === form.sampleMakesCard;
  }
}
