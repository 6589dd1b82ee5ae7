import { z } from 'zod';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';

const importSample = z.object({
  deck: out.text.optional(),
  modelName: out.text.optional(),
  fields: z.record(z.string(), out.text),
  tags: out.names,
});
/** In a folder, a problem of a whole file has no line. */
const byLine = z.array(
  z.object({ file: out.text.optional(), line: out.number.optional(), reason: out.text }),
);

export const importNotesInput = {
  path: param.name.optional().describe('A file or folder. Give it or content'),
  content: z.string().min(1).optional(),
  type: z.enum(['csv', 'markdown', 'json', 'xlsx', 'apkg']).optional(),
  deckName: param.name.optional().describe('Needed unless the file names decks'),
  modelName: param.name.optional().describe('Default: Basic or Cloze'),
  columns: z.array(z.string()).optional().describe('For each: a field name, tags, deck or skip'),
  header: param.flag.describe('Is row 1 a header? Default: detected'),
  separator: z.string().min(1).optional(),
  encoding: param.name.optional().describe('Default utf-8'),
  sheet: param.name.optional(),
  tags: param.tags.optional(),
  onDuplicate: z
    .enum(['skip', 'update', 'add'])
    .optional()
    .describe('A row matches a note by its first field. Default skip'),
  onMissing: z
    .enum(['keep', 'suspend', 'delete'])
    .optional()
    .describe('For notes that the folder made, and no longer has. Default keep'),
  confirmDeletion: param.flag.describe('For onMissing delete'),
  onConflict: z
    .enum(['list', 'useFolder', 'keepAnki'])
    .optional()
    .describe('Notes edited in Anki. Default list'),
  unmarkedCards: param.flag.describe("A folder's plain headings and tables too"),
  format: param.format,
  createDeck: param.createDeck,
  dryRun: param.flag,
};
export const importNotesOutput = {
  summary: out.summary,
  created: out.number,
  updated: out.number,
  skipped: out.number,
  failed: out.number,
  problems: byLine,
  /** All failed lines, if `problems` lists only the first ones. */
  failedLines: out.text.optional(),
  /** The skipped rows that differ from their note. */
  differing: byLine.optional(),
  differingLines: out.text.optional(),
  /** Of a folder: the notes whose cards it no longer has, and what `onMissing` did to them. */
  missing: z.array(z.object({ noteId: out.number, file: out.text, text: out.text })).optional(),
  missingCount: out.number.optional(),
  suspended: out.number.optional(),
  deleted: out.number.optional(),
  detected: z.record(z.string(), z.unknown()),
  samples: z.array(importSample),
  converted: out.converted,
};

export type ImportRequest = InputOf<typeof importNotesInput>;
export type FileType = NonNullable<ImportRequest['type']>;
export type Imported = OutputOf<typeof importNotesOutput>;
export type Sample = z.output<typeof importSample>;

export const SAMPLES = 3;
export const SAMPLE_LENGTH = 150;
