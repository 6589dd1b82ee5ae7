import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { DeckOptions } from '@/collection/decks/deck-options';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const numbers = z.array(out.number);
const perDay = z.int().min(0).max(9999).optional();
const retention = z.number().min(0.7).max(0.99).optional();
/** Anki stores any numbers, even those that shrink every interval to a day. The 21st is a decay. */
const fsrsParams = numbers
  .refine(({ length }) => [17, 19, 21].includes(length), 'expected 17, 19 or 21 numbers')
  .refine(
    (all) =>
      all.every((p, at) => (at < 4 || at === 20 ? p > 0 : p >= 0) && p <= (at < 20 ? 100 : 1)),
    'expected parameters that an FSRS optimiser gave',
  );
const fit = z.object({ logLoss: out.number, rmse: out.number }).nullable();

const deckOptions = declareTool({
  name: 'deckOptions',
  description: "Read a deck's daily limits, learning steps and FSRS settings.",
  toolset: 'decks',
  effect: 'read',
  input: { deck: param.name },
  output: {
    preset: out.text,
    sharedWith: out.names,
    newPerDay: out.number,
    reviewsPerDay: out.number,
    learningSteps: numbers,
    maxInterval: out.number,
    fsrs: z.object({ enabled: out.flag, desiredRetention: out.number, params: numbers }),
    description: out.text,
    todayOnly: z.object({ newPerDay: out.number, reviewsPerDay: out.number }).partial().optional(),
  },
  lists: ['sharedWith'],
});

const updateDeckOptions = declareTool({
  name: 'updateDeckOptions',
  description:
    "Change a deck's options. Steps are minutes, and [0] is none. A shared preset is copied first, unless ownPreset is false.",
  toolset: 'decks',
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: {
    deck: param.name,
    newPerDay: perDay,
    reviewsPerDay: perDay,
    learningSteps: z.array(z.number().min(0).max(525_600)).max(20).optional(),
    maxInterval: z.int().min(1).max(36_500).optional(),
    desiredRetention: retention,
    fsrs: z
      .object({
        enabled: param.flag,
        desiredRetention: retention,
        params: fsrsParams.optional(),
      })
      .optional(),
    // An empty one counts as not given, so that a model that fills in every argument erases none.
    description: z.string().min(1).optional(),
    preset: param.name.optional(),
    ownPreset: z.boolean().default(true),
    dryRun: param.flag,
  },
  output: {
    deck: out.text,
    preset: out.text,
    copiedPreset: out.flag.optional(),
    changed: z.record(z.string(), z.object({ before: z.unknown(), after: z.unknown() })),
    alsoAffects: out.names.optional(),
  },
  lists: ['alsoAffects'],
});

const optimizeFsrs = declareTool({
  name: 'optimizeFsrs',
  description: "Fit FSRS parameters to the reviews of a deck's preset. save also stores them.",
  toolset: 'decks',
  effect: 'write',
  idempotent: true,
  input: { deck: param.name, save: param.flag, dryRun: param.flag },
  output: {
    params: numbers,
    reviews: out.number,
    before: fit,
    after: fit,
    saved: out.flag,
    sharedWith: out.names.optional(),
  },
});

@McpController()
export class DeckOptionsTools {
  constructor(private readonly options: DeckOptions) {}

  @AnkiTool(deckOptions)
  show(input: Input<typeof deckOptions>): Output<typeof deckOptions> {
    return this.options.show(input.deck);
  }

  @AnkiTool(updateDeckOptions)
  update(input: Input<typeof updateDeckOptions>): Output<typeof updateDeckOptions> {
    return this.options.update(input);
  }

  @AnkiTool(optimizeFsrs)
  optimize(input: Input<typeof optimizeFsrs>): Output<typeof optimizeFsrs> {
    return this.options.optimize(input);
  }
}
