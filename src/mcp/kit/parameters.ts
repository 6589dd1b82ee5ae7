import { z } from 'zod';
import { FORMATS } from '@/collection/notes/formatter';

// Parameters that several tools share. Each word of a description is paid for in every chat.

export const id = z.int().min(1);
export const name = z.string().trim().min(1);
export const flag = z.boolean().optional();
export const tags = z.array(z.string()).meta({ words: true });
export const fields = z.record(z.string(), z.string()).describe('{name: text}');
export const format = z.enum(FORMATS).optional();
export const confirmEmptyCards = flag.describe('Only if the user accepts blank cards');
export const offset = z.int().min(0).default(0);

export function limit(usual: number, most: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).max(most).default(usual);
}

const selection = { query: z.string().optional(), dryRun: flag };
const ids = z.array(id).min(1).optional();
export const noteSelection = { notes: ids, ...selection };
export const cardsOfNotes = ids.describe('All cards of these notes');
export const cardSelection = { cards: ids, notes: cardsOfNotes, ...selection };

const optionalText = z.string().min(1).optional();
export const mediaSource = { path: optionalText, url: optionalText, data: optionalText };
export const media = z
  .array(z.object({ field: name, ...mediaSource, filename: name.optional() }))
  .optional();
