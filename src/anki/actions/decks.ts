import { z } from 'zod';
import { type DeckConfig, deckConfig, deckStats } from '../replies';
import { ids, ignored, slow, takes } from './action';

const options = z.object({
  newPerDay: z.number(),
  reviewsPerDay: z.number(),
  /** In minutes. */
  learningSteps: z.array(z.number()),
  maxInterval: z.number(),
  desiredRetention: z.number(),
  /** Empty means the defaults. */
  params: z.array(z.number()),
  /** For the whole collection. */
  fsrs: z.boolean(),
  description: z.string(),
});
export type Options = z.output<typeof options>;

export interface Filter {
  /** Each search, its limit and its order. */
  terms: [string, number, number][];
  reschedule: boolean;
  /** The cards to hold. Without them, the searches choose. */
  cardIds?: number[];
}

/** What a deck holds apart from its name and preset, in Anki's own keys. */
export type OwnSettings = Record<string, unknown>;

const fit = z.object({ logLoss: z.number(), rmse: z.number() }).nullable();

export const DECK_ACTIONS = {
  deckNamesAndIds: takes()('read', z.record(z.string(), z.number())),
  /** Creates a deck whose name it does not know: pass only names that were just listed. */
  getDeckStats: takes<{ decks: string[] }>()('read', z.record(z.string(), deckStats)),
  getDeckConfig: takes<{ deck: string }>()('read', z.union([z.literal(false), deckConfig])),
  getDecks: takes<{ cards: number[] }>()('read', z.record(z.string(), ids)),
  createDeck: takes<{ deck: string }>()('write', z.number()),
  changeDeck: takes<{ cards: number[]; deck: string }>()('write', ignored),
  deleteDecks: takes<{ decks: string[]; cardsToo: true }>()('write', ignored),
  saveDeckConfig: takes<{ config: DeckConfig }>()('write', ignored),
  cloneDeckConfigId: takes<{ name: string; cloneFrom: number }>()('write', z.number()),
  setDeckConfigId: takes<{ decks: string[]; configId: number }>()('write', ignored),
  'decks.update': takes<{ deck: { id: string }; name: string }>()('write', ignored),
  'engine.getDeckSettings': takes<{ deck: string }>()('read', z.record(z.string(), z.unknown())),
  'engine.setDeckSettings': takes<{ deck: string; settings: OwnSettings }>()('write', ignored),
  /** The values in force: a deck's own limits and retention win over its preset's, and `own` names them. */
  'engine.getDeckOptions': takes<{ deck: string }>()(
    'read',
    options.extend({ own: z.array(z.string()) }),
  ),
  'engine.setDeckOptions': slow(
    takes<{ deck: string; options: Partial<Options> }>()('write', ignored),
  ),
  'engine.setPreset': slow(takes<{ decks: string[]; presetId: number }>()('write', ignored)),
  'engine.setFilteredDeck': takes<{ deck: string } & Filter>()('write', ignored),
  'engine.optimizeFsrs': slow(
    takes<{ deck: string }>()(
      'read',
      z.object({ params: z.array(z.number()), reviews: z.number(), before: fit, after: fit }),
    ),
  ),
};
