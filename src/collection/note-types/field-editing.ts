import { Injectable } from '@nestjs/common';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { fieldNamed } from '../notes/note-checks';
import type { FieldListChange, FieldPlace } from '../write/change';
import { requireConfirmation } from '../write/confirmation';
import { WriteRoad } from '../write/write-road';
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
    private readonly road: WriteRoad,
  ) {}

  async add(
    request: FieldRequest & { index?: number },
  ): Promise<Edited & { fieldName: string; index: number }> {
    const { after, edited } = await this.edit(request, 'Add', ({ fields }) => {
      const name = newName('field', request.fieldName, fields);
      const index = within(request.index ?? fields.length, fields.length);
      if (index === 0)
        currentJob().warn('The first field identifies a note, and is now empty in all that exist.');
      return { before: null, after: { name, index } };
    });
    return { ...edited, fieldName: after.name, index: after.index };
  }

  async remove(
    request: FieldRequest & { confirmDeletion?: boolean },
  ): Promise<Edited & { fieldName: string; notesWithText: number }> {
    const { before, notesWithText, edited } = await this.edit(request, 'Remove', async (type) => {
      const name = fieldNamed(request.fieldName, type);
      if (type.fields.length === 1) throw invalid('A note type needs at least one field.');
      const { before, newestCard } = await this.contents.planRemoval(type, name);
      const notesWithText = before.texts.length;
      const loss = `This would delete the text of "${name}" in ${counted(notesWithText, 'note')}, and force a one-way sync.`;
      requireConfirmation(request, loss);
      return {
        before,
        after: null,
        newestCard,
        notesWithText,
        loss: notesWithText > 0 ? loss : undefined,
      };
    });
    return { ...edited, fieldName: before.name, notesWithText };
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
        const shifts = before?.index !== after?.index;
        const change: FieldListChange = {
          kind: 'fieldList',
          noteType: type.name,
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
}

function placeOf(given: string, type: NamedNoteType): FieldPlace {
  const name = fieldNamed(given, type);
  return { name, index: type.fields.indexOf(name) };
}

function within(index: number, last: number): number {
  if (index > last) throw invalid(`index is ${index}, and can be 0 to ${last}.`);
  return index;
}
