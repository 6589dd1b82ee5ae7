import { z } from 'zod';
import { type InputOf, out, param } from '@/features/schemas';

const target = {
  deckName: param.name,
  modelName: param.name.describe('Note type, like Basic (Front, Back) or Cloze (Text)'),
};
const options = {
  tags: param.tags.optional(),
  allowDuplicate: param.flag,
  duplicateScope: z.enum(['deck', 'collection']).optional().describe('Default: collection'),
  format: param.format,
  createDeck: param.createDeck,
  dryRun: param.flag,
};
const additionResult = {
  deckName: z.string(),
  modelName: z.string(),
  converted: out.converted,
  cardsAdded: out.number,
  samples: out.samples,
};

/** An older note that says nearly the same. */
const similarity = { similarTo: out.number.optional(), similarText: out.text.optional() };

export const addNoteInput = {
  ...target,
  fields: param.fields,
  media: param.media,
  ...options,
  duplicateScopeOptions: z
    .object({ deckName: param.name, checkChildren: param.flag, checkAllModels: param.flag })
    .partial()
    .optional(),
};
export const addNoteOutput = {
  noteId: out.number.nullable(),
  cardIds: out.ids,
  ...additionResult,
  ...similarity,
};

export const newNote = z.object({
  fields: param.fields,
  tags: param.tags.optional(),
  deckName: param.name.optional(),
  modelName: param.name.optional(),
  media: param.media,
});
export const itemResult = z.object({
  index: out.number,
  status: z.enum(['created', 'skipped', 'failed']),
  noteId: out.number.optional(),
  reason: out.text.optional(),
  duplicateOf: out.number.optional(),
  error: out.text.optional(),
  ...similarity,
});

export const addNotesInput = { ...target, notes: z.array(newNote).min(1).max(1000), ...options };
export const addNotesOutput = {
  summary: out.summary,
  ...additionResult,
  totalRequested: out.number,
  created: out.number,
  skipped: out.number,
  failed: out.number,
  results: z.array(itemResult),
  noteIds: out.ids.optional(),
};

export type DuplicatePolicy = Pick<
  InputOf<typeof addNoteInput>,
  'allowDuplicate' | 'duplicateScope' | 'duplicateScopeOptions'
>;
