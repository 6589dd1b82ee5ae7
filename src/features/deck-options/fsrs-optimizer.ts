import { Injectable } from '@nestjs/common';
import type { DeckConfig } from '@/anki/client/actions/replies';
import { Abilities } from '@/anki/ports/abilities';
import { DeckPort, roundFloat32 } from '@/anki/ports/decks';
import type { InputOf, OutputOf } from '@/features/schemas';
import { DeckOptions } from './deck-options';
import type { optimizeFsrsInput, optimizeFsrsOutput } from './deck-options.schemas';
import { presetsOf, decksUsing } from './presets';

@Injectable()
export class FsrsOptimizer {
  constructor(
    private readonly abilities: Abilities,
    private readonly decks: DeckPort,
    private readonly options: DeckOptions,
  ) {}

  async optimize(
    request: InputOf<typeof optimizeFsrsInput>,
  ): Promise<OutputOf<typeof optimizeFsrsOutput>> {
    await this.abilities.require('optimise FSRS');
    const tree = await this.decks.tree();
    const { name } = tree.get(request.deck);
    const [fitted, presets] = await Promise.all([
      this.decks.optimizeFsrs(name),
      presetsOf(tree, this.decks),
    ]);
    const others = decksUsing(presets.get(name) as DeckConfig, presets).filter(
      (other) => other !== name,
    );
    const found = { ...fitted, sharedWith: others.length > 0 ? others : undefined };
    const params = found.params.map(roundFloat32);
    if (found.reviews === 0 || params.length === 0) {
      const hint = "This deck's preset has too few reviews to improve on its parameters.";
      return { ...found, params, saved: false, hint };
    }
    if (!request.save) return { ...found, params, saved: false };

    // They were fitted to the reviews of the whole preset, so the preset gets them.
    const { changed } = await this.options.update({
      deck: name,
      fsrs: { params },
      ownPreset: false,
      dryRun: request.dryRun,
    });
    return {
      ...found,
      params,
      saved: true,
      hint: 'params' in changed ? undefined : 'The preset has these parameters already.',
    };
  }
}
