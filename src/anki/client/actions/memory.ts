import { z } from 'zod';
import { takes } from './action';

/** `deckId` and `due` are those of the card's home deck. */
export type StudyRow = [
  cardId: number,
  deckId: number,
  type: number,
  queue: number,
  due: number,
  interval: number,
  factor: number,
  left: number,
  isBorrowed: number,
  stability: number | null,
  difficulty: number | null,
  lastReviewAt: number | null,
  /** Of a studied card without FSRS memory: each log row's id, ease, type, ivl and factor, joined by commas. */
  log: string | null,
];

const studyRows = z.object({
  /** Today, in the numbering of `due`. */
  dayNumber: z.number(),
  fsrs: z.boolean(),
  newIgnoresReviewLimit: z.boolean(),
  /** Whether a parent's limits also hold when the user opens its subdeck. */
  limitsStartFromTop: z.boolean(),
  /** What counts against today's limits. A deck's counts include its subdecks'. */
  studiedToday: z.array(z.object({ deckId: z.number(), new: z.number(), reviews: z.number() })),
  /** They come as one JSON text. There are many, so they get the cheapest check. */
  rows: z
    .string()
    .transform((json): unknown => JSON.parse(json))
    .pipe(z.array(z.custom<StudyRow>((row) => Array.isArray(row) && row.length === 13))),
});
export type StudyRows = z.output<typeof studyRows>;

export const MEMORY_ACTIONS = {
  'engine.getStudyRows': takes<{ query: string }>()('read', studyRows),
};
