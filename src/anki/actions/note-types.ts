import { z } from 'zod';
import { noteType } from '../replies';
import { ignored, names, takes } from './action';

export interface Sides {
  Front: string;
  Back: string;
}

export interface NewNoteType {
  modelName: string;
  inOrderFields: string[];
  cardTemplates: (Sides & { Name: string })[];
  css?: string;
  isCloze?: boolean;
}

interface Field {
  modelName: string;
  fieldName: string;
}

/** What Anki's Fields dialog sets for one field. */
export const fieldSettings = z.object({
  font: z.string(),
  size: z.number(),
  description: z.string().default(''),
  ...{ sticky: z.boolean(), rtl: z.boolean(), plainText: z.boolean().default(false) },
  ...{ collapsed: z.boolean().default(false), excludeFromSearch: z.boolean().default(false) },
  isSortField: z.boolean(),
});
export type FieldSettings = z.output<typeof fieldSettings>;

/** A note type with all of Anki's keys, to hand back to Anki. */
const rawNoteType = z.looseObject({
  id: z.number(),
  flds: z.array(z.looseObject({})),
  tmpls: z.array(z.looseObject({})),
});
export type RawNoteType = z.output<typeof rawNoteType>;

export const NOTE_TYPE_ACTIONS = {
  modelNames: takes()('read', names),
  modelNamesAndIds: takes()('read', z.record(z.string(), z.number())),
  findModelsByName: takes<{ modelNames: string[] }>()('read', z.array(noteType)),
  findModelsById: takes<{ modelIds: number[] }>()('read', z.array(rawNoteType)),
  modelFieldNames: takes<{ modelName: string }>()('read', names),
  modelStyling: takes<{ modelName: string }>()('read', z.object({ css: z.string() })),
  modelTemplates: takes<{ modelName: string }>()(
    'read',
    z.record(z.string(), z.object({ Front: z.string(), Back: z.string() })),
  ),
  createModel: takes<NewNoteType>()('write', ignored),
  updateModelStyling: takes<{ model: { name: string; css: string } }>()('write', ignored),
  updateModelTemplates: takes<{ model: { name: string; templates: Record<string, Sides> } }>()(
    'write',
    ignored,
  ),
  modelFieldAdd: takes<Field & { index: number }>()('write', ignored),
  modelFieldRemove: takes<Field>()('write', ignored),
  modelFieldReposition: takes<Field & { index: number }>()('write', ignored),
  modelFieldSetFont: takes<Field & { font: string }>()('write', ignored),
  modelFieldSetFontSize: takes<Field & { fontSize: number }>()('write', ignored),
  modelFieldSetDescription: takes<Field & { description: string }>()('write', ignored),
  'engine.setFieldSettings': takes<Field & { settings: FieldSettings }>()('write', ignored),
  modelFieldRename: takes<{ modelName: string; oldFieldName: string; newFieldName: string }>()(
    'write',
    ignored,
  ),
};
