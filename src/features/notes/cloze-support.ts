import { Injectable } from '@nestjs/common';
import type { NoteType } from '@/anki/client/actions/replies';
import { AnkiClient } from '@/anki/client/client';
import { clozeFieldsOf } from '@/anki/ports/note-checks';
import type { FieldTexts } from '@/anki/ports/snapshots';
import { type Failure, invalid } from '@/core/failure';
import { type NewerClozeSyntax, newerSyntaxIn } from '@/text/cloze';

/** Older versions of Anki show some kinds of cloze as text, and AnkiConnect does not tell its version. */
@Injectable()
export class ClozeSupport {
  constructor(private readonly anki: AnkiClient) {}

  /** Returns a failure if the fields add a kind of cloze that this Anki does not support. */
  async check(
    type: NoteType,
    fields: FieldTexts,
    old: FieldTexts = {},
  ): Promise<Failure | undefined> {
    for (const [name, text] of Object.entries(fields)) {
      for (const form of newerSyntaxIn(text)) {
        const isOld = newerSyntaxIn(old[name] ?? '').some(({ sample }) => sample === form.sample);
        if (isOld || !clozeFieldsOf(type).includes(name)) continue;
        if (!(await this.supports(form, type, name)))
          return invalid(`This version of Anki does not read ${form.name}.`, form.instead);
      }
    }
    return undefined;
  }

  /** Asks whether Anki would accept a sample note. It refuses one in which it finds no cloze. */
  private async supports(form: NewerClozeSyntax, type: NoteType, field: string): Promise<boolean> {
    const [deckName = ''] = Object.keys(await this.anki.call('deckNamesAndIds'));
    const fields = { [type.fields[0] ?? '']: '.', [field]: form.sample };
    const note = { deckName, modelName: type.name, fields };
    const [canAdd] = await this.anki.call('canAddNotes', {
      notes: [{ ...note, options: { allowDuplicate: true } }],
    });
    return canAdd === form.sampleMakesCard;
  }
}
