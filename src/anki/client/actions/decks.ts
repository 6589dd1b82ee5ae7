import { z } from 'zod';
import { ids, ignored, reloading, slow, takes } from './action';
import { deckConfig, type DeckConfig, deckStats } from './replies';

export const deckOptions = z.object({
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
export type Options = z.output<typeof deckOptions>;

export const deckFilter = z.object({
  /** Each search, its limit and its order. */
  terms: z.array(z.tuple([z.string(), z.number(), z.number()])),
  reschedule: z.boolean(),
  /** The cards to hold. Without them, the searches choose. */
  cardIds: ids.optional(),
});
export type Filter = z.output<typeof deckFilter>;

/** What a deck holds apart from its name and preset, in Anki's own keys. */
export const ownSettings = z.record(z.string(), z.unknown());
export type OwnSettings = z.output<typeof ownSettings>;

const limits = deckOptions.pick({ newPerDay: true, reviewsPerDay: true }).partial();
export type Limits = z.output<typeof limits>;

/** What a deck holds in place of its preset's options. */
const overrides = z.object({
  /** Those under "This deck" in Anki's deck options. */
  options: limits.extend({ desiredRetention: z.number().optional() }),
  /** Those under "Today only", if they were set today. */
  todayOnly: limits,
  description: z.string(),
});
export type Overrides = z.output<typeof overrides>;

const fit = z.object({ logLoss: z.number(), rmse: z.number() }).nullable();

export const DECK_ACTIONS = {
  deckNamesAndIds: takes()('read', z.record(z.string(), z.number())),
  /** Creates a deck whose name it does not know: pass only names that were just listed. */
  getDeckStats: takes<{ decks: string[] }>()('read', z.record(z.string(), deckStats)),
  getDeckConfig: takes<{ deck: string }>()('read', z.union([z.literal(false), deckConfig])),
  getDecks: takes<{ cards: number[] }>()('read', z.record(z.string(), ids)),
  createDeck: takes<{ deck: string }>()('write', z.number()),
  changeDeck: reloading(takes<{ cards: number[]; deck: string }>()('write', ignored)),
  deleteDecks: reloading(takes<{ decks: string[]; cardsToo: true }>()('write', ignored)),
  saveDeckConfig: takes<{ config: DeckConfig }>()('write', ignored),
  cloneDeckConfigId: takes<{ name: string; cloneFrom: number }>()('write', z.number()),
  setDeckConfigId: takes<{ decks: string[]; configId: number }>()('write', ignored),
  'decks.update': takes<{ deck: { id: string }; name: string }>()('write', ignored),
  /** The first two are the answers of `deckNamesAndIds` and `getDeckStats`. */
  'engine.getDeckOverview': takes()(
    'read',
    z.object({
      decks: z.record(z.string(), z.number()),
      stats: z.record(z.string(), deckStats),
      newCards: z.record(z.string(), z.number()),
      reviewsDue: z.number(),
    }),
  ),
  'engine.getDeckSettings': takes<{ deck: string }>()('read', ownSettings),
  'engine.getDeckOverrides': takes()('read', z.array(overrides.extend({ deckId: z.number() }))),
  'engine.setDeckSettings': takes<{ deck: string; settings: OwnSettings }>()('write', ignored),
  /** The values in force: a deck's own limits and retention win over its preset's, and `own` names them. */
  'engine.getDeckOptions': takes<{ deck: string }>()(
    'read',
    deckOptions.extend({ own: z.array(z.string()) }),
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
