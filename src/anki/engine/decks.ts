import type { Filter, Options, Overrides, OwnSettings } from '../client/actions/decks';
import { type Deck, DeckTree } from '../ports/deck-tree';
import {
  type DeckOverview,
  DeckPort,
  statsByDeck,
  type FsrsFit,
  type OptionsInForce,
} from '../ports/decks';

export class EngineDecks extends DeckPort {
  async overview(): Promise<DeckOverview> {
    const { decks, stats, newCards, reviewsDue } = await this.anki.call('engine.getDeckOverview');
    return {
      tree: new DeckTree(decks),
      statsOf: statsByDeck(stats),
      newIn: ({ id }) => newCards[id] ?? 0,
      reviewsDue,
    };
  }

  async optionsInForce({ name: deck }: Pick<Deck, 'name'>): Promise<OptionsInForce> {
    const { own, ...options } = await this.anki.call('engine.getDeckOptions', { deck });
    return { options, own, complete: true };
  }

  async overrides(): Promise<Map<number, Overrides>> {
    const all = await this.anki.call('engine.getDeckOverrides');
    return new Map(all.map(({ deckId, ...overrides }) => [deckId, overrides]));
  }

  ownSettings(deck: string): Promise<OwnSettings> {
    return this.anki.call('engine.getDeckSettings', { deck });
  }

  setOwnSettings(deck: string, settings: OwnSettings): Promise<unknown> {
    return this.anki.call('engine.setDeckSettings', { deck, settings });
  }

  setOptions(deck: string, options: Partial<Options>): Promise<unknown> {
    return this.anki.call('engine.setDeckOptions', { deck, options });
  }

  setFilter(deck: string, filter: Filter): Promise<unknown> {
    return this.anki.call('engine.setFilteredDeck', { deck, ...filter });
  }

  optimizeFsrs(deck: string): Promise<FsrsFit> {
    return this.anki.call('engine.optimizeFsrs', { deck });
  }

  setPreset(decks: string[], presetId: number): Promise<unknown> {
    return this.anki.call('engine.setPreset', { decks, presetId });
  }
}
