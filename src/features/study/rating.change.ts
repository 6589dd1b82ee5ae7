import { z } from 'zod';
import { ids } from '@/anki/client/actions/action';
import type { CardInfo, Review } from '@/anki/client/actions/replies';
import { NotAtTopOfQueue } from '@/anki/client/errors';
import { callForEach, cardIdsOf } from '@/anki/ports/batch';
import type { ChangeKind } from '@/changes/change';
import { CHANGES_A_CARD, STUDIED_SINCE, withCurrentCards } from '@/features/cards/card-changes';
import { Ratings } from './ratings';

/** `milliseconds` is the time that the user took, if it is known. */
const answer = z.object({ rating: z.number(), milliseconds: z.number().optional() });

const rating = z.object({
  kind: z.literal('rating'),
  cardId: z.number(),
  before: z.object({ reviewIds: ids, reps: z.number().optional() }),
  after: answer,
  /** Known afterwards. */
  reviewId: z.number().optional(),
});

const removal = z.object({
  kind: z.literal('ratingRemoval'),
  cardId: z.number(),
  before: answer.extend({ reviewId: z.number() }),
  after: z.null(),
});

export type RatingChange = z.output<typeof rating>;
type RatingRemoval = z.output<typeof removal>;

export const ratingChange: ChangeKind<
  RatingChange,
  { card: CardInfo; review: Review; dueAgain: boolean }
> = {
  schema: rating,
  ...CHANGES_A_CARD,
  label: 'Rating cards',
  chunkSize: 25,
  savesTypingFirst: false,
  journalFacts: ({ reviewId = 0 }) => ({ reviewId }),
  check: null,

  apply: (changes, { study }) =>
    callForEach(
      changes,
      ({ cardId, before: { reps }, after: { rating: ease, milliseconds = 0 } }) => {
        const rate = (): Promise<unknown> => study.rate({ cardId, ease, milliseconds, reps });
        return rate().catch((error: unknown) => {
          if (error instanceof NotAtTopOfQueue) return rate();
          throw error;
        });
      },
    ),

  readBack: (changes, { cards }) =>
    Promise.all(
      changes.map(async ({ cardId, before, after }) => {
        const [card, logOf, dueAgain] = await Promise.all([
          cards.get(cardId),
          cards.reviews([cardId]),
          cards.matches(cardId, 'is:due'),
        ]);
        const review = logOf(cardId).find(
          ({ id, ease }) => ease === after.rating && !before.reviewIds.includes(id),
        );
        return review && { card, review, dueAgain };
      }),
    ),

  complete: (change, { review }) => ({ ...change, reviewId: review.id }),

  async undo(changes, undo, { abilities, study, cards }) {
    await abilities.require('undo a rating');
    const [latest, logs] = await Promise.all([
      study.latestRating(),
      cards.logs(cardIdsOf(changes)),
    ]);
    for (const { cardId, before, after, reviewId: known } of changes) {
      const reviewId = logs
        .get(cardId)
        ?.find(({ id }) => (known ? id === known : !before.reviewIds.includes(id)))?.id;
      if (reviewId === undefined) continue;
      if (reviewId !== latest) undo.skip({ cardId }, "The rating is no longer Anki's latest step.");
      else
        undo.changes.push({
          kind: 'ratingRemoval',
          cardId,
          before: { ...after, reviewId },
          after: null,
        });
    }
  },
};

export const ratingRemovalChange: ChangeKind<RatingRemoval> = {
  schema: removal,
  ...CHANGES_A_CARD,
  label: 'Undoing ratings',
  chunkSize: 1,
  check: null,
  apply: (changes, { study }) =>
    callForEach(changes, ({ before }) => study.undoRating(before.reviewId)),

  async readBack(changes, { cards }) {
    const logOf = await cards.reviews(cardIdsOf(changes));
    return changes.map(
      ({ cardId, before }) => logOf(cardId).every(({ id }) => id !== before.reviewId) || undefined,
    );
  },

  async undo(recorded, undo, { cards }) {
    const changes = await withCurrentCards(recorded, undo, cards);
    const logs = await cards.logs(cardIdsOf(changes));
    for (const { cardId, before } of changes) {
      if (logs.get(cardId)?.some(({ id }) => id === before.reviewId)) continue;
      if (undo.wasStudiedSince(logs.get(cardId))) undo.skip({ cardId }, STUDIED_SINCE);
      else undo.changes.push(await new Ratings(cards).plan(cardId, before.rating, before));
    }
  },
};
