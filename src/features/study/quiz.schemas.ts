import { z } from 'zod';
import { DAY_MS } from '@/anki/ports/anki-day';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';

const { number } = out;

export const shownCard = {
  cardId: number,
  front: z.string(),
  back: z.string().optional(),
  deckName: z.string(),
  modelName: z.string(),
};
export const listedCard = z.object({
  ...shownCard,
  due: number,
  interval: number,
  factor: number,
  hasMedia: z.boolean().optional(),
});
export type ListedCard = z.output<typeof listedCard>;

const listing = {
  deck_name: param.name.optional(),
  limit: param.limit(10, 50),
  offset: param.offset,
  include_answer: z.boolean().default(false),
};
export const cardListOutput = {
  cards: z.array(listedCard),
  total: number,
  returned: number,
  hasMore: z.boolean(),
};
export type Listing = InputOf<typeof listing>;

export const getDueCardsInput = {
  ...listing,
  include_learning: z.boolean().default(true),
  include_new: z.boolean().default(false),
};
export const getDueCardsOutput = {
  ...cardListOutput,
  counts: out.dueCounts,
  order: z.enum(['exact', 'approximate']),
};

export const getCardsInput = {
  ...listing,
  card_state: z.enum(['due', 'new', 'learning', 'suspended', 'buried']).default('due'),
};

export const presentCardOutput = {
  card: z.object({
    ...shownCard,
    tags: z.array(z.string()),
    currentInterval: number,
    easeFactor: number,
    reviews: number,
    lapses: number,
    cardType: z.enum(['new', 'learning', 'review', 'relearning']),
    noteId: number,
  }),
  buttons: z.array(z.string()),
};

export const rateCardInput = {
  card_id: param.id,
  rating: z.int().min(1).max(4),
  next: param.flag,
  deck_name: param.name.optional().describe("For next. Default: the quiz's"),
  include_new: param.flag.describe("For next. Default: the quiz's"),
  version: param.name.optional().describe('Only for views'),
  time_ms: z.int().min(0).max(DAY_MS).optional().describe('Default: since it was shown'),
};
export const rateCardOutput = {
  cardId: number,
  rating: number,
  ratingDescription: z.string(),
  nextReview: z.object({
    interval: number,
    due: number,
    factor: number,
    date: z.string().nullable(),
  }),
  next: listedCard.nullable().optional(),
  counts: out.dueCounts.optional(),
};
export type RateRequest = InputOf<typeof rateCardInput>;
export type Rated = OutputOf<typeof rateCardOutput>;
