import { ACTIVE } from '@/text/search';
import type { Options, Overrides } from '../client/actions/decks';
import type { DeckConfig } from '../client/actions/replies';
import { CollectionFile } from '../packages/collection-file';
import { unsupported } from '../ports/abilities';
import { REVIEWS_DUE } from '../ports/card-state';
import { type DeckOverview, DeckPort, type OptionsInForce } from '../ports/decks';
import { countByDeck } from './deck-counts';

const USUAL_RETENTION = 0.9;

export class ClassicDecks extends DeckPort {
  /** What needs no deck names goes in the first request, whose time would otherwise be spent waiting. */
  async overview(): Promise<DeckOverview> {
    const { cards } = this.ports;
    const [tree, due, buried] = await Promise.all([
      this.tree(),
      cards.find(REVIEWS_DUE),
      cards.find('is:buried'),
    ]);
    // Deck stats go first: requesting them makes Anki unbury yesterday's cards.
    const [statsOf, newIn, unburied] = await Promise.all([
      this.stats(tree.all),
      countByDeck(cards, `is:new ${ACTIVE}`, tree.all),
      cards.among(buried, REVIEWS_DUE),
    ]);
    return { tree, statsOf, newIn, reviewsDue: due.length + unburied.size };
  }

  async optionsInForce(_: unknown, preset: DeckConfig): Promise<OptionsInForce> {
    return {
      options: { ...optionsIn(preset), fsrs: await this.usesFsrs() },
      own: [],
      complete: false,
    };
  }

  /** From a copy of the collection's file, so Anki must be on this computer. */
  async overrides(): Promise<Map<number, Overrides> | undefined> {
    const [{ readOverrides }, { date }] = await Promise.all([
      import('./deck-overrides.js'),
      this.ports.study.today(),
    ]);
    return new CollectionFile(this.anki).read((collection) => readOverrides(collection, date));
  }

  async ownSettings(): Promise<undefined> {}

  async setOwnSettings(): Promise<void> {}

  async setOptions(name: string, options: Partial<Options>): Promise<unknown> {
    const preset = await this.config({ name });
    const all = { ...optionsIn(preset), ...options };
    const config = {
      ...preset,
      new: { ...preset.new, perDay: all.newPerDay, delays: all.learningSteps },
      rev: { ...preset.rev, perDay: all.reviewsPerDay, maxIvl: all.maxInterval },
      desiredRetention: all.desiredRetention,
    };
    return this.anki.call('saveDeckConfig', { config });
  }

  setFilter(): Promise<never> {
    return Promise.reject(unsupported('work with filtered decks'));
  }

  optimizeFsrs(): Promise<never> {
    return Promise.reject(unsupported('optimise FSRS'));
  }

  setPreset(decks: string[], configId: number): Promise<unknown> {
    return this.anki.call('setDeckConfigId', { decks, configId });
  }
}

function optionsIn(preset: DeckConfig): Omit<Options, 'fsrs'> {
  return {
    newPerDay: preset.new.perDay,
    reviewsPerDay: preset.rev.perDay,
    learningSteps: preset.new.delays,
    maxInterval: preset.rev.maxIvl,
    desiredRetention: preset.desiredRetention || USUAL_RETENTION,
    params:
      [preset.fsrsParams6, preset.fsrsParams5, preset.fsrsWeights].find((all) => all?.length) ?? [],
    description: '',
  };
}
