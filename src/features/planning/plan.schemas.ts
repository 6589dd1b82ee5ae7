import { z } from 'zod';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';

const { number, text } = out;

export const planExamInput = {
  date: param.date.describe('Of the exam, YYYY-MM-DD'),
  deck: param.name.optional(),
  query: z.string().optional().describe('Anki search for the cards. Default: all'),
  newPerDay: z
    .int()
    .min(0)
    .max(9999)
    .optional()
    .describe("Also lifts review limits. Default: the decks' limits"),
  minutesPerDay: z.number().min(1).max(1440).optional().describe('At most. Default: no limit'),
  retention: z.number().min(0.7).max(0.99).optional().describe("Default: the decks' own"),
  skipDates: z.array(param.date).optional().describe('Days without study'),
};
export type PlanRequest = InputOf<typeof planExamInput>;

/** `new` and `reviews` count cards, and `minutes` includes their learning steps. */
const work = z.object({ new: number, reviews: number, minutes: number });

const limit = z.object({
  limit: z.enum(['newPerDay', 'reviewsPerDay', 'minutesPerDay', 'backlog', 'suspended']),
  deck: text.optional(),
  detail: text,
});
export type Limit = z.output<typeof limit>;

/** A call of another tool. */
const step = z.object({ tool: text, arguments: z.record(z.string(), z.unknown()), why: text });
export type Step = z.output<typeof step>;

export const planExamOutput = {
  date: text,
  /** From today to the day before the exam, without `skipDates`. */
  studyDays: number,
  /** The selected cards that are not suspended. `unseen` are among them. */
  cards: number,
  unseen: number,
  suspended: number,
  /** The expected share of `cards` that would be remembered, with unseen ones as 0. */
  recall: z.object({ now: number, ifStopped: number, onTheDay: number }),
  unseenOnTheDay: number,
  /** To see every card before the exam. Missing if no day of study is left. */
  newPerDayNeeded: number.optional(),
  total: work,
  /** A row with `averageOfDays` stands for that many days from its date on. */
  perDay: z.array(work.extend({ date: text, averageOfDays: number.optional() })),
  limitedBy: z.array(limit),
  /** The tags that would be remembered worst on the day with no more study. `recall` is today's. */
  weakest: z.array(
    z.object({ tag: text, cards: number, unseen: number, recall: number, recallIfStopped: number }),
  ),
  /** What makes Anki follow the plan. */
  steps: z.array(step),
  /** What the user may want besides, and should be asked about. */
  suggestions: z.array(step),
};
export type Plan = OutputOf<typeof planExamOutput>;

/** What the charts view gets in `forView`. */
export interface PlanChart {
  /** Of the exam. */
  date: string;
  /** Each day from today to the exam, which is the last and has no study. */
  days: PlanDay[];
}

export interface PlanDay extends z.output<typeof work> {
  date: string;
  /** From 0 to 1, before that day's study. */
  recall: number;
  recallIfStopped: number;
}
