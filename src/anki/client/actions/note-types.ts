import { z } from 'zod';
import { ignored, names, reloading, takes } from './action';
import { noteType } from './replies';

const sides = z.object({ Front: z.string(), Back: z.string() });

export const templateSides = z.record(z.string(), sides);
export type Templates = z.output<typeof templateSides>;
export type Sides = Templates[string];

export const newNoteType = z.object({
  modelName: z.string(),
  inOrderFields: names,
  cardTemplates: z.array(sides.extend({ Name: z.string() })),
  css: z.string().optional(),
  isCloze: z.boolean().optional(),
});
export type NewNoteType = z.output<typeof newNoteType>;

export interface FieldName {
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

export interface TemplateName {
  modelName: string;
  templateName: string;
}

/** A template's deck override, and its appearance in the browser. */
export const templateSettings = z.object({
  did: z.number().nullable().default(null),
  ...{ bqfmt: z.string().default(''), bafmt: z.string().default('') },
  ...{ bfont: z.string().default(''), bsize: z.number().default(0) },
});
export type TemplateSettings = z.output<typeof templateSettings>;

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
  /**
   * AnkiConnect answers these two with its live objects, which show a write that follows in the same request.
   * They serve in a `check`, but its repeat just ahead of the write then finds nothing.
   */
  findModelsByName: takes<{ modelNames: string[] }>()('read', z.array(noteType)),
  findModelsById: takes<{ modelIds: number[] }>()('read', z.array(rawNoteType)),
  modelFieldNames: takes<{ modelName: string }>()('read', names),
  modelStyling: takes<{ modelName: string }>()('read', z.object({ css: z.string() })),
  modelTemplates: takes<{ modelName: string }>()('read', templateSides),
  createModel: takes<NewNoteType>()('write', ignored),
  updateModelStyling: takes<{ model: { name: string; css: string } }>()('write', ignored),
  updateModelTemplates: takes<{ model: { name: string; templates: Templates } }>()(
    'write',
    ignored,
  ),
  /** Given a name that is taken, AnkiConnect overwrites that template and does not save it. */
  modelTemplateAdd: reloading(
    takes<{ modelName: string; template: Sides & { Name: string } }>()('write', ignored),
  ),
  modelTemplateRemove: reloading(takes<TemplateName>()('write', ignored)),
  modelTemplateReposition: reloading(takes<TemplateName & { index: number }>()('write', ignored)),
  'engine.restoreTemplateSettings': takes<TemplateName & { settings: TemplateSettings }>()(
    'write',
    ignored,
  ),
  modelFieldAdd: reloading(takes<FieldName & { index: number }>()('write', ignored)),
  modelFieldRemove: reloading(takes<FieldName>()('write', ignored)),
  modelFieldReposition: reloading(takes<FieldName & { index: number }>()('write', ignored)),
  modelFieldSetFont: takes<FieldName & { font: string }>()('write', ignored),
  modelFieldSetFontSize: takes<FieldName & { fontSize: number }>()('write', ignored),
  modelFieldSetDescription: takes<FieldName & { description: string }>()('write', ignored),
  'engine.setFieldSettings': takes<FieldName & { settings: FieldSettings }>()('write', ignored),
  modelFieldRename: reloading(
    takes<{ modelName: string; oldFieldName: string; newFieldName: string }>()('write', ignored),
  ),
};
