import { z } from 'zod';
import { out, param } from '@/features/schemas';

const numbers = z.array(out.number);
const perDay = z.int().min(0).max(9999).optional();
const retention = z.number().min(0.7).max(0.99).optional();
/** Anki accepts any numbers, even ones that shrink every interval to a day. The 21st is the decay. */
const fsrsParams = numbers
  .refine(({ length }) => [17, 19, 21].includes(length), 'expected 17, 19 or 21 numbers')
  .refine(
    (all) =>
      all.every((p, at) => (at < 4 || at === 20 ? p > 0 : p >= 0) && p <= (at < 20 ? 100 : 1)),
    'expected parameters that an FSRS optimiser gave',
  );

export const deckOptionsOutput = {
  preset: out.text,
  sharedWith: out.names,
  newPerDay: out.number,
  reviewsPerDay: out.number,
  learningSteps: numbers,
  maxInterval: out.number,
  fsrs: z.object({ enabled: out.flag, desiredRetention: out.number, params: numbers }),
  description: out.text,
  todayOnly: z.object({ newPerDay: out.number, reviewsPerDay: out.number }).partial().optional(),
};

export const updateDeckOptionsInput = {
  deck: param.name,
  newPerDay: perDay,
  reviewsPerDay: perDay,
  learningSteps: z.array(z.number().min(0).max(525_600)).max(20).optional(),
  maxInterval: z.int().min(1).max(36_500).optional().describe('Days'),
  desiredRetention: retention,
  fsrs: z
    .object({
      enabled: param.flag,
      desiredRetention: retention,
      params: fsrsParams.optional(),
    })
    .optional()
    .describe('enabled and params need the anki-mcp add-on'),
  // An empty string counts as not given, so a model that fills in every argument erases nothing.
  description: z.string().min(1).optional().describe('Needs the anki-mcp add-on'),
  preset: param.name.optional().describe('An existing preset to use'),
  ownPreset: z.boolean().default(true),
  dryRun: param.flag,
};
export const updateDeckOptionsOutput = {
  deck: out.text,
  preset: out.text,
  copiedPreset: out.flag.optional(),
  changed: z.record(z.string(), z.object({ before: z.unknown(), after: z.unknown() })),
  alsoAffects: out.names.optional(),
};

const fit = z.object({ logLoss: out.number, rmse: out.number }).nullable();
export const optimizeFsrsInput = { deck: param.name, save: param.flag, dryRun: param.flag };
export const optimizeFsrsOutput = {
  params: numbers,
  reviews: out.number,
  before: fit,
  after: fit,
  saved: out.flag,
  /** The other decks with this preset. Their reviews are part of the fit, and saving changes them too. */
  sharedWith: out.names.optional(),
};
