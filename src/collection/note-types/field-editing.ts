import { Injectable } from '@nestjs/common';
import type { NoteType } from '@/anki/replies';
import { withFieldFilled } from '@/content/search';
import { replacementsIn, withoutField } from '@/content/template';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { fieldNamed } from '../notes/note-checks';
import { NoteReader } from '../notes/note-reader';
import type { FieldListChange, FieldPlace } from '../write/change';
import { requireConfirmation } from '../write/confirmation';
import { WriteRoad } from '../write/write-road';
import { describeEmptied, type Effects, effectsOnCards } from './card-effects';
import { FieldContents } from './field-contents';
import { newName } from './note-type-checks';
import { type NamedNoteType, NoteTypeReader } from './note-type-reader';

interface Target {
  modelName: string;
  dryRun?: boolean;
}

type FieldRequest = Target & { fieldName: string };

interface Edited {
  modelName: string;
}

type Places = Pick<FieldListChange, 'before' | 'after' | 'newestCard'>;

/** Adds, removes, renames and moves the fields of a note type. */
@Injectable()
export class FieldEditing {
  constructor(
    private readonly types: NoteTypeReader,
    private readonly contents: FieldContents,
    private readonly notes: NoteReader,
    private readonly road: WriteRoad,
  ) {}

  async add(
    request: FieldRequest & { index?: number },
  ): Promise<Edited & { fieldName: string; index: number }> {
    const { after, edited } = await this.edit(request, 'Add', ({ fields }) => {
      const name = newName('field', request.fieldName, fields);
      const index = within(request.index ?? fields.length, fields.length);
      return { before: null, after: { name, index } };
    });
    return { ...edited, fieldName: after.name, index: after.index };
  }

  async remove(
    request: FieldRequest & { confirmDeletion?: boolean },
  ): Promise<Edited & Effects & { fieldName: string; notesWithText: number }> {
    const { before, notesWithText, effects, edited } = await this.edit(
      request,
      'Remove',
      async (type) => {
        const name = fieldNamed(request.fieldName, type);
        if (type.fields.length === 1) throw invalid('A note type needs at least one field.');
        const left = afterRemoval(type, name);
        const [{ before, newestCard }, effects] = await Promise.all([
          this.contents.planRemoval(type, name),
          effectsOnCards(this.notes, type, left, name),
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
      },
    );
    return { ...edited, fieldName: before.name, notesWithText, ...effects };
  }

  async rename(
    request: Target & { oldFieldName: string; newFieldName: string },
  ): Promise<Edited & { oldFieldName: string; newFieldName: string }> {
    const { before, after, edited } = await this.edit(request, 'Rename', (type) => {
      const before = placeOf(request.oldFieldName, type);
      const name = newName('field', request.newFieldName, type.fields.toSpliced(before.index, 1));
      return { before, after: { ...before, name } };
    });
    return { ...edited, oldFieldName: before.name, newFieldName: after.name };
  }

  async move(
    request: FieldRequest & { index: number },
  ): Promise<Edited & { fieldName: string; newIndex: number }> {
    const { after, edited } = await this.edit(request, 'Move', (type) => {
      const before = placeOf(request.fieldName, type);
      return { before, after: { ...before, index: within(request.index, type.fields.length - 1) } };
    });
    return { ...edited, fieldName: after.name, newIndex: after.index };
  }

  private edit<P extends Places>(
    { modelName, dryRun }: Target,
    verb: string,
    plan: (type: NamedNoteType) => P | Promise<P>,
  ): Promise<P & { edited: Edited }> {
    return this.road.runWhole(
      async () => {
        const type = await this.types.get(modelName);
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
          edited: { modelName: type.name },
        };
      },
      { dryRun },
    );
  }

  private async warnOfBlankFirstField(type: NoteType, { before, after }: Places): Promise<void> {
    if ((before?.index === 0) === (after?.index === 0)) return;
    // Where the field that will be first is now. A new one is nowhere, and holds no text.
    const index = after?.index === 0 ? before?.index : 1;
    const unfilled = index === undefined ? '' : `-(${withFieldFilled(type.id, index)})`;
    const blank = await this.notes.find(`mid:${type.id} ${unfilled}`);
    if (blank.length === 0) return;
    currentJob().warn(
      `The first field identifies a note, and this leaves it empty in ${counted(blank.length, 'note')}.`,
    );
  }
}

/** Anki takes the field out of the templates, and puts the first field on a side that then lacks one. */
function afterRemoval(type: NoteType, name: string): NoteType {
  const fields = type.fields.filter((field) => field !== name);
  const mended = (side: string, needsField: boolean): string => {
    const left = withoutField(side, name);
    const shown = replacementsIn(left).filter(
      ({ filters }) => !type.isCloze || filters.includes('cloze'),
    );
    return needsField && shown.length === 0
      ? `${left}{{${type.isCloze ? 'cloze:' : ''}${fields[0]}}}`
      : left;
  };
  const templates = type.templates.map((template) => ({
    ...template,
    front: mended(template.front, true),
    back: mended(template.back, type.isCloze),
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

function within(index: number, last: number): number {
  if (index > last) throw invalid(`index is ${index}, and can be 0 to ${last}.`);
  return index;
}
