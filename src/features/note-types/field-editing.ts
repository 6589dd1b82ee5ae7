import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { NoteType } from '@/anki/client/actions/replies';
import { fieldNamed } from '@/anki/ports/note-checks';
import { type NamedNoteType, NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { requireConfirmation } from '@/changes/confirmation';
import { WriteRunner } from '@/changes/write-runner';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { CardReader } from '@/features/rendering/card-reader';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { withFieldFilled } from '@/text/search';
import { replacementsIn, withoutField } from '@/text/template';
import { describeEmptied, predictCardEffects } from './card-effects';
import { type FieldListChange, type FieldPlace, planFieldRemoval } from './field-list.change';
import { newName } from './note-type-checks';

const position = z.int().min(0);
const target = { modelName: param.name, fieldName: param.name };

export const addModelFieldInput = {
  ...target,
  index: position.optional().describe('0 is first. Default: last'),
  dryRun: param.flag,
};
export const addModelFieldOutput = { modelName: out.text, fieldName: out.text, index: out.number };

export const removeModelFieldInput = {
  ...target,
  confirmDeletion: param.confirmDeletion,
  dryRun: param.flag,
};
export const removeModelFieldOutput = {
  modelName: out.text,
  fieldName: out.text,
  notesWithText: out.number,
  ...out.cardEffects,
};

export const renameModelFieldInput = {
  modelName: param.name,
  oldFieldName: param.name,
  newFieldName: param.name,
  dryRun: param.flag,
};
export const renameModelFieldOutput = {
  modelName: out.text,
  oldFieldName: out.text,
  newFieldName: out.text,
};

export const repositionModelFieldInput = { ...target, index: position, dryRun: param.flag };
export const repositionModelFieldOutput = {
  modelName: out.text,
  fieldName: out.text,
  newIndex: out.number,
};

type Places = Pick<FieldListChange, 'before' | 'after' | 'newestCard'>;

/** Adds, removes, renames and moves the fields of a note type. */
@Injectable()
export class FieldEditing {
  constructor(
    private readonly types: NoteTypePort,
    private readonly notes: NotePort,
    private readonly runner: WriteRunner,
    private readonly reader: CardReader,
  ) {}

  async add(
    request: InputOf<typeof addModelFieldInput>,
  ): Promise<OutputOf<typeof addModelFieldOutput>> {
    const { after, modelName } = await this.edit(request, 'Add', ({ fields }) => {
      const name = newName('field', request.fieldName, fields);
      const index = checkIndex(request.index ?? fields.length, fields.length);
      return { before: null, after: { name, index } };
    });
    return { modelName, fieldName: after.name, index: after.index };
  }

  async remove(
    request: InputOf<typeof removeModelFieldInput>,
  ): Promise<OutputOf<typeof removeModelFieldOutput>> {
    const plan = await this.edit(request, 'Remove', async (type) => {
      const name = fieldNamed(request.fieldName, type);
      if (type.fields.length === 1) throw invalid('A note type needs at least one field.');
      const left = afterRemoval(type, name);
      const [{ before, newestCard }, effects] = await Promise.all([
        planFieldRemoval(type, name, this.types),
        predictCardEffects(this.notes, this.reader, type, left, name),
      ]);
      const emptied = describeEmptied(effects);
      const notesWithText = before.texts.length;
      const loss = `This would delete the text of "${name}" in ${counted(notesWithText, 'note')}, ${emptied ? `leave ${emptied}, ` : ''}and force a one-way sync.`;
      requireConfirmation(request, loss);
      return {
        before,
        after: null,
        newestCard,
        notesWithText,
        effects,
        loss: notesWithText > 0 ? loss : undefined,
      };
    });
    const { modelName, before, notesWithText, effects } = plan;
    return { modelName, fieldName: before.name, notesWithText, ...effects };
  }

  async rename(
    request: InputOf<typeof renameModelFieldInput>,
  ): Promise<OutputOf<typeof renameModelFieldOutput>> {
    const { before, after, modelName } = await this.edit(request, 'Rename', (type) => {
      const before = placeOf(request.oldFieldName, type);
      const name = newName('field', request.newFieldName, type.fields.toSpliced(before.index, 1));
      return { before, after: { ...before, name } };
    });
    return { modelName, oldFieldName: before.name, newFieldName: after.name };
  }

  async move(
    request: InputOf<typeof repositionModelFieldInput>,
  ): Promise<OutputOf<typeof repositionModelFieldOutput>> {
    const { after, modelName } = await this.edit(request, 'Move', (type) => {
      const before = placeOf(request.fieldName, type);
      return {
        before,
        after: { ...before, index: checkIndex(request.index, type.fields.length - 1) },
      };
    });
    return { modelName, fieldName: after.name, newIndex: after.index };
  }

  private edit<P extends Places>(
    request: { modelName: string; dryRun?: boolean },
    verb: string,
    plan: (type: NamedNoteType) => P | Promise<P>,
  ): Promise<P & { modelName: string }> {
    return this.runner.runOrThrow(async () => {
      const type = await this.types.get(request.modelName);
      const places = await plan(type);
      const { before, after, newestCard } = places;
      await this.warnOfBlankFirstField(type, places);
      const shifts = before?.index !== after?.index;
      const change: FieldListChange = {
        kind: 'fieldList',
        noteType: type.name,
        noteTypeId: type.id,
        before,
        after,
        newestCard,
      };
      return {
        ...places,
        summary: `${verb} the field ${(before ?? after)?.name} of ${type.name}`,
        changes: shifts || before?.name !== after?.name ? [change] : [],
        modelName: type.name,
      };
    }, request);
  }

  private async warnOfBlankFirstField(type: NoteType, { before, after }: Places): Promise<void> {
    if ((before?.index === 0) === (after?.index === 0)) return;
    // The current index of the field that will be first. A new field has none, and is empty in every note.
    const index = after?.index === 0 ? before?.index : 1;
    const unfilled = index === undefined ? '' : `-(${withFieldFilled(type.id, index)})`;
    const blank = await this.notes.find(`mid:${type.id} ${unfilled}`);
    if (blank.length === 0) return;
    currentJob().warn(
      `The first field identifies a note, and this leaves it empty in ${counted(blank.length, 'note')}.`,
    );
  }
}

/** The note type after Anki removes a field: it leaves the templates, and a side with no field left gets the first one. */
function afterRemoval(type: NoteType, name: string): NoteType {
  const fields = type.fields.filter((field) => field !== name);
  const repairSide = (side: string, needsField: boolean): string => {
    const left = withoutField(side, name);
    const replacements = replacementsIn(left).filter(
      ({ filters }) => !type.isCloze || filters.includes('cloze'),
    );
    return needsField && replacements.length === 0
      ? `${left}{{${type.isCloze ? 'cloze:' : ''}${fields[0]}}}`
      : left;
  };
  const templates = type.templates.map((template) => ({
    ...template,
    front: repairSide(template.front, true),
    back: repairSide(template.back, type.isCloze),
  }));
  const fronts = templates.map(({ front }) => front);
  const repeat = templates.find(
    ({ front }, at) => fronts.indexOf(front) < at && !front.includes('{{Card}}'),
  );
  if (repeat) {
    throw invalid(
      `Without "${name}", the Front of "${repeat.name}" would be that of another template, which Anki refuses.`,
      'Change that template first, with updateModelTemplates.',
    );
  }
  return { ...type, fields, templates };
}

function placeOf(given: string, type: NamedNoteType): FieldPlace {
  const name = fieldNamed(given, type);
  return { name, index: type.fields.indexOf(name) };
}

function checkIndex(index: number, last: number): number {
  if (index > last) throw invalid(`index is ${index}, and can be 0 to ${last}.`);
  return index;
}
