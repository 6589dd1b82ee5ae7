import { z } from 'zod';

// The shapes that Anki answers with. Keys that older add-ons lack are optional.

const fieldValues = z.record(z.string(), z.object({ value: z.string(), order: z.number() }));

export const noteInfo = z.object({
  noteId: z.number(),
  modelName: z.string(),
  tags: z.array(z.string()),
  fields: fieldValues,
  cards: z.array(z.number()),
  mod: z.number().optional(),
});
export type NoteInfo = z.output<typeof noteInfo>;

export const CardQueue = {
  buriedByUser: -3,
  buriedAsSibling: -2,
  suspended: -1,
  new: 0,
  learning: 1,
  review: 2,
  dayLearning: 3,
  preview: 4,
} as const;

export const CardType = { new: 0, learning: 1, review: 2, relearning: 3 } as const;

export const cardInfo = z.object({
  cardId: z.number(),
  note: z.number(),
  deckName: z.string(),
  modelName: z.string(),
  ord: z.number(),
  fields: fieldValues,
  question: z.string(),
  answer: z.string(),
  type: z.number(),
  queue: z.number(),
  /** A position, a day number or a time in seconds, depending on `queue`. */
  due: z.number(),
  interval: z.number(),
  factor: z.number(),
  reps: z.number(),
  lapses: z.number(),
  left: z.number().default(0),
  mod: z.number().optional(),
  flags: z.number().optional(),
  nextReviews: z.array(z.string()).optional(),
});
export type CardInfo = z.output<typeof cardInfo>;
export type CardValues = Omit<CardInfo, 'question' | 'answer' | 'fields'>;

export const review = z.object({
  /** The time of the review, in milliseconds. */
  id: z.number(),
  /** The rating; 0 for a manual reschedule. */
  ease: z.number(),
  /** Days if positive, seconds if negative. */
  ivl: z.number(),
  /** The interval before the review, in the same units. */
  lastIvl: z.number(),
  factor: z.number(),
  /** Milliseconds taken. */
  time: z.number(),
  type: z.number(),
  /** -1 until the row has been synced. */
  usn: z.number().optional(),
});
export const UNSYNCED = -1;
export type Review = z.output<typeof review>;

export const ReviewType = { learning: 0, review: 1, relearning: 2, filtered: 3 } as const;

type ReviewRow = [
  id: number,
  cardId: number,
  usn: number,
  ease: number,
  ivl: number,
  lastIvl: number,
  factor: number,
  time: number,
  type: number,
];

/** There are many of these, so they get the cheapest check. */
export const reviewRow = z.custom<ReviewRow>((row) => Array.isArray(row) && row.length === 9);

export const deckStats = z.object({
  new_count: z.number(),
  learn_count: z.number(),
  review_count: z.number(),
  total_in_deck: z.number(),
});
export type DeckStats = z.output<typeof deckStats>;

const byKind = { bury: z.boolean().default(false), perDay: z.number().default(0) };
const params = z.array(z.number()).optional();

/** A deck's preset. A filtered deck has none, and answers with itself. It is saved whole, so no key is dropped. */
export const deckConfig = z.looseObject({
  id: z.number(),
  name: z.string(),
  dyn: z.coerce.boolean(),
  new: z.looseObject({ ...byKind, delays: z.array(z.number()).default([]) }).prefault({}),
  rev: z.looseObject({ ...byKind, maxIvl: z.number().default(0) }).prefault({}),
  desiredRetention: z.number().nullish(),
  fsrsParams6: params,
  fsrsParams5: params,
  fsrsWeights: params,
  /** Of a filtered deck: each search, its limit and its order. */
  terms: z.array(z.tuple([z.string(), z.number(), z.number()])).optional(),
  resched: z.boolean().optional(),
  buryInterdayLearning: z.boolean().default(false),
  newMix: z.number().default(0),
  interdayLearningMix: z.number().default(0),
  reviewOrder: z.number().default(0),
  newSortOrder: z.number().default(0),
  newGatherPriority: z.number().default(0),
});
export type DeckConfig = z.output<typeof deckConfig>;

export const noteType = z
  .object({
    id: z.number(),
    name: z.string(),
    type: z.number(),
    css: z.string(),
    flds: z.array(z.object({ name: z.string(), tag: z.number().nullish() })),
    tmpls: z.array(
      z.object({ name: z.string(), qfmt: z.string(), afmt: z.string(), did: z.number().nullish() }),
    ),
    req: z.array(z.tuple([z.number(), z.string(), z.array(z.number())])).default([]),
    originalStockKind: z.number().optional(),
  })
  .transform((model) => ({
    id: model.id,
    name: model.name,
    css: model.css,
    isCloze: model.type === 1,
    isStock: model.originalStockKind !== undefined,
    /** Which of Anki's own note types it was made from. */
    stockKind: model.originalStockKind,
    fields: model.flds.map(({ name }) => name),
    /** For each field, the number by which Anki knows its role, if it has one. */
    fieldTags: model.flds.map(({ tag }) => tag ?? undefined),
    templates: model.tmpls.map(({ name, qfmt, afmt, did }) => ({
      name,
      front: qfmt,
      back: afmt,
      overridesDeck: Boolean(did),
    })),
    /** For each template, the fields of which `any` or `all` must be filled to make a card. */
    requirements: model.req.map(([, needs, fields]) => ({ needs, fields })),
  }));
export type NoteType = z.output<typeof noteType>;

/** Anki answers `{}` for an id that it does not know. */
export function orMissing<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return z.union([schema, z.strictObject({}).transform(() => undefined)]);
}
