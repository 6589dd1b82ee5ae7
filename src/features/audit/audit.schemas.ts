import { z } from 'zod';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';

const check = z.enum([
  'emptyCards',
  'brokenCloze',
  'rawMarkup',
  'missingMedia',
  'answerInQuestion',
  'tooLong',
  'sameQuestion',
  'leeches',
  'confusable',
]);
export type Check = z.output<typeof check>;
export const CHECKS = check.options;

export const auditNotesInput = {
  deck: param.name.optional(),
  query: z.string().optional(),
  checks: z
    .array(check)
    .min(1)
    .optional()
    .describe(
      'Default: all. With one, every note is explained. missingMedia also gives unused files',
    ),
  limit: param.limit(25, 1000).describe('Notes per check, and files'),
  offset: param.offset,
};
export const auditNotesOutput = {
  notesChecked: out.number,
  checks: z.record(
    z.string(),
    z.object({
      /** Of notes. */
      count: out.number,
      noteIds: out.ids,
      cardIds: out.ids.optional(),
      samples: z.array(z.object({ noteIds: out.ids, problem: out.text })),
    }),
  ),
  missingMedia: out.names.optional(),
  missingMediaCount: out.number.optional(),
  unusedMedia: out.names.optional(),
  unusedMediaCount: out.number.optional(),
  hasMore: out.flag,
};

export type AuditRequest = InputOf<typeof auditNotesInput>;
export type AuditResult = OutputOf<typeof auditNotesOutput> & { nextOffset?: number };
