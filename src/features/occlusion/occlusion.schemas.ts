import { z } from 'zod';
import { out, param } from '@/features/schemas';

export const MAX_MASKS = 200;

const box = { left: z.number(), top: z.number(), width: z.number(), height: z.number() };
const shape = z.enum(['rect', 'ellipse']).optional();

export const addImageOcclusionInput = {
  deckName: param.name,
  picture: z
    .object({ ...param.mediaSource, filename: param.name.optional() })
    .describe('From path, url, data (base64), or a filename in Anki'),
  labels: z.array(param.name).max(MAX_MASKS).optional().describe('Texts on it to find and hide'),
  allLabels: param.flag.describe('Give this, labels or masks'),
  masks: z
    .array(z.object({ ...box, shape, group: z.int().optional() }))
    .max(MAX_MASKS)
    .optional()
    .describe('In shares of the picture, 0 to 1. A group shares a card'),
  hideAll: z.boolean().default(true).describe('Also hide those not asked'),
  header: z.string().optional(),
  backExtra: z.string().optional(),
  tags: param.tags.optional(),
  allowDuplicate: param.flag,
  createDeck: param.createDeck,
  dryRun: param.flag,
};

/** `group` is the number of its card, which the picture shows on it. */
const placedMask = z.object({ group: out.number, ...box, shape, label: out.text.optional() });
export type PlacedMask = z.output<typeof placedMask>;

export const addImageOcclusionOutput = {
  noteId: out.number.nullable(),
  cardIds: out.ids,
  cardsAdded: out.number,
  deckName: out.text,
  masks: z.array(placedMask),
  notFound: out.names,
  /** Other texts that were found on the picture. */
  notHidden: out.names.optional(),
};
