import { McpController } from '@rekog/mcp-nest';
import { DeckOptions } from '@/features/deck-options/deck-options';
import {
  deckOptionsOutput,
  optimizeFsrsInput,
  optimizeFsrsOutput,
  updateDeckOptionsInput,
  updateDeckOptionsOutput,
} from '@/features/deck-options/deck-options.schemas';
import { FsrsOptimizer } from '@/features/deck-options/fsrs-optimizer';
import { param } from '@/features/schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const deckOptions = declareTool({
  name: 'deckOptions',
  description: "Read a deck's daily limits, learning steps and FSRS settings.",
  toolset: 'decks',
  effect: 'read',
  input: { deck: param.name },
  output: deckOptionsOutput,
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
  input: updateDeckOptionsInput,
  output: updateDeckOptionsOutput,
  lists: ['alsoAffects'],
});

const optimizeFsrs = declareTool({
  name: 'optimizeFsrs',
  description:
    "Fit FSRS parameters to the reviews of a deck's preset. save also stores them. Needs the anki-mcp add-on.",
  toolset: 'decks',
  effect: 'write',
  idempotent: true,
  input: optimizeFsrsInput,
  output: optimizeFsrsOutput,
});

@McpController()
export class DeckOptionsTools {
  constructor(
    private readonly fsrs: FsrsOptimizer,
    private readonly options: DeckOptions,
  ) {}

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
    return this.fsrs.optimize(input);
  }
}
