import { z } from 'zod';
import type { Paging } from '@/core/lists';
import { hits, ids, ignored, reloading, takes, v1Id } from './action';
import { cardInfo, orMissing, type Review, review, reviewRow } from './replies';

/** Each value, and how many cards have it. */
const tally = z.array(z.tuple([z.number(), z.number()]));

const number = z.number();

/** A card's own columns. In a filtered deck, `deck` and `due` are what they are at home. */
const cardRow = z.object({
  ...{ cardId: number, noteId: number, guid: z.string(), ord: number, flags: number },
  ...{ deck: z.string(), borrowed: z.boolean(), mod: number.optional() },
  ...{ type: number, queue: number, due: number, interval: number, factor: number },
  ...{ reps: number, lapses: number, left: number, data: z.string() },
});

/** What FSRS knows of a card. */
const memory = z.object({
  /** The days until the chance to recall falls to 90%. */
  stability: number,
  /** From 1 to 10. */
  difficulty: number,
  /** The chance to recall it now. */
  retrievability: number,
});
export type Memory = z.output<typeof memory>;

export const CARD_SORTS = ['due', 'lapses', 'interval', 'ease', 'retrievability'] as const;

export interface CardQuery extends Paging {
  query: string;
  sort?: (typeof CARD_SORTS)[number];
  descending?: boolean;
}

const foundCards = z.object({
  count: number,
  isSorted: z.boolean(),
  cards: z.array(
    z.object({
      cardId: number,
      noteId: number,
      dueDate: z.string().nullable(),
      memory: memory.nullable(),
    }),
  ),
});

/** Values under the names that Anki's `Card` has for them. */
export type CardAttributes = Record<string, unknown>;

export interface CardUpdate {
  cardId: number;
  expected: CardAttributes;
  values: CardAttributes;
  /** Ids of log rows. One that has been synced stays. */
  removeReviews?: number[];
  addReviews?: Review[];
}

export const CARD_ACTIONS = {
  findCards: takes<{ query: string }>()('read', hits),
  cardsInfo: takes<{ cards: number[] }>()('read', z.array(orMissing(cardInfo))),
  cardsModTime: takes<{ cards: number[] }>()(
    'read',
    z.array(orMissing(z.object({ cardId: number, mod: number.optional() }))),
  ),
  cardsToNotes: takes<{ cards: number[] }>()('read', ids),
  getReviewsOfCards: takes<{ cards: number[] }>()('read', z.record(z.string(), z.array(review))),
  /** Leaves subdecks out, and creates a deck whose name it does not know. */
  cardReviews: takes<{ deck: string; startID: number }>()('read', z.array(reviewRow)),
  /** Each date in Anki's own days, and its number of log rows. It reads the whole log. */
  getNumCardsReviewedByDay: takes()('read', z.array(z.tuple([z.string(), number]))),
  getEaseFactors: takes<{ cards: number[] }>()('read', z.array(z.number().nullable())),
  suspend: reloading(takes<{ cards: number[] }>()('study', ignored)),
  unsuspend: reloading(takes<{ cards: number[] }>()('study', ignored)),
  forgetCards: reloading(takes<{ cards: number[] }>()('write', ignored)),
  setDueDate: reloading(takes<{ cards: number[]; days: string }>()('write', ignored)),
  answerCards: takes<{ answers: [{ cardId: number; ease: number }] }>()('study', ignored),
  /** It answers a failure with `[[false, reason]]`. */
  setSpecificValueOfCard: reloading(
    takes<{
      card: number;
      keys: string[];
      newValues: unknown[];
      warning_check: true;
    }>()('write', ignored),
  ),
  /** One id that is taken fails them all. */
  insertReviews: takes<{ reviews: number[][] }>()('write', ignored),
  'engine.getCards': takes<{ cardIds: number[] } | { query: string }>()('read', z.array(cardRow)),
  'engine.findCards': takes<CardQuery>()('read', foundCards),
  'engine.countCards': takes<{ queries: readonly string[] }>()('read', z.array(number)),
  'engine.getDueDates': takes<{ cardIds: number[] }>()(
    'read',
    z.array(z.tuple([number, z.string()])),
  ),
  'engine.getDayNumber': takes()('read', number),
  /** It removes none if one no longer has its number of reviews. */
  'engine.removeCards': takes<{ cardIds: number[]; reps: number[] }>()('write', ignored),
  /** For each card, whether it held what was expected, and so was changed. */
  'engine.updateCards': takes<{ updates: CardUpdate[] }>()('write', z.array(z.boolean())),
  /** Gives the cards that it left alone, because they are suspended. */
  'engine.buryCards': takes<{ cardIds: number[]; bury: boolean; manual: boolean }>()('write', ids),
  /** It refuses a card that is set aside, or that no longer has `reps` reviews. */
  'engine.answerCard': takes<{
    cardId: number;
    ease: number;
    milliseconds: number;
    reps?: number;
  }>()('study', ignored),
  /** The rating that is Anki's latest step, if one is. */
  'engine.getLatestRating': takes()('read', z.number().nullable()),
  'engine.undoRating': takes<{ reviewId: number }>()('write', ignored),
  'statistics.getToday': takes()('read', z.object({ day: z.string(), nextDayAt: z.string() })),
  'engine.tallyCards': takes<{ decks: { id: string }[] }>()(
    'read',
    z.object({
      states: z.array(z.object({ type: z.number(), queue: z.number(), count: z.number() })),
      factors: tally,
      intervals: tally,
    }),
  ),
  'engine.lastDayOff': takes<{ decks: { id: string }[]; day: number }>()('read', z.number()),
  'engine.tallyStudy': takes<{ decks: { id: string }[]; days: number; hardest: number }>()(
    'read',
    z.object({ due: tally, hardest: ids, tagged: z.array(z.tuple([z.string(), number, number])) }),
  ),
  /** JSON text, with the id, the note type's id and the joined fields of each note. */
  'engine.noteFields': takes<{ notes: number[] }>()('read', z.string()),
  'engine.tallyReviews': takes<{ decks: { id: string }[]; days: number }>()(
    'read',
    z.array(
      z.object({
        daysAgo: z.number(),
        ease: z.number(),
        type: z.number(),
        factor: z.number(),
        lastIvl: z.number(),
        count: z.number(),
        time: z.number(),
      }),
    ),
  ),
  'engine.getQueue': takes<{ deck: { id: string } }>()(
    'read',
    z.object({
      cards: z.array(
        z.object({
          cardId: v1Id,
          queue: z.enum(['new', 'learning', 'review', 'dayLearning']),
          due: z.number(),
          reps: z.number(),
        }),
      ),
    }),
  ),
};
