import { z } from 'zod';

// Parameters that several tools share. Each word of a description is paid for in every chat.

export const id = z.int().min(1);
export const name = z.string().trim().min(1);
export const date = z
  .string()
  .refine((day) => z.iso.date().safeParse(day).success, 'expected YYYY-MM-DD');
export const flag = z.boolean().optional();
export const tags = z.array(z.string()).meta({ words: true });
export const fields = z.record(z.string(), z.string()).describe('{name: text}');
export const format = z
  .enum(['auto', 'html', 'markdown', 'text'])
  .optional()
  .describe('Default auto: keeps HTML, converts Markdown');
export const createDeck = flag.describe(
  'Default: a new deck is made, unless its name looks like a slip',
);
export const confirmDeletion = flag.describe('Must be true, once the user has agreed');
export const search = z.string().optional().describe('Anki search. Default: all');
export const confirmEmptyCards = flag.describe('Only if the user accepts blank cards');
export const offset = z.int().min(0).default(0);
export const from = offset.describe('Character at which a cut text goes on');

export function limit(usual: number, most: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).max(most).default(usual);
}

const selection = {
  query: z.string().optional().describe('Anki search. Give it or ids'),
  dryRun: flag,
};
const ids = z.array(id).min(1).optional();
export const noteSelection = { notes: ids, ...selection };
export const cardsOfNotes = ids.describe('All cards of these notes');
export const cardSelection = { cards: ids, notes: cardsOfNotes, ...selection };

const optionalText = z.string().min(1).optional();
export const pages = z.string().optional().describe('Like "3-7,12"');
export const place = { path: optionalText, url: optionalText };
const share = z.number();
export const mediaSource = {
  ...place,
  data: optionalText,
  page: z.int().optional().describe("A PDF's whole page, or the picture on a PPTX or DOCX page"),
  picture: z.int().optional().describe('Or its nth picture, from 1'),
  crop: z
    .object({ left: share, top: share, width: share, height: share })
    .optional()
    .describe('0 to 1'),
};
export const media = z
  .array(z.object({ field: name, ...mediaSource, filename: name.optional() }))
  .optional()
  .describe('Pictures or sounds to add to a field, each from path, url or base64 data');
