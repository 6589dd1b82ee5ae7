import { type Database, select } from './database';
import type { WholeNote } from './note-database';

const USED_NOTE_IDS = 'select id from notes union all select oid from graves';
const USED_CARD_IDS =
  'select id from cards union all select oid from graves union select cid from revlog';

/**
 * Gives notes and cards ids that the collection has never used. Anki records the deletion of an id
 * only once, so a second deletion would not sync. An id is a creation time, and so stays near the old one.
 */
export function withFreshIds(collection: Database, notes: WholeNote[]): WholeNote[] {
  const idsIn = (sql: string): Set<number> =>
    new Set(select<{ id: number }>(collection, sql).map(({ id }) => id));
  const oldNoteIds = notes.map(({ noteId }) => noteId);
  const oldCardIds = notes.flatMap(({ cards }) => cards.map(({ cardId }) => cardId));
  const noteIds = nextFreeIds(oldNoteIds, idsIn(USED_NOTE_IDS));
  const cardIds = nextFreeIds(oldCardIds, idsIn(USED_CARD_IDS));

  const reviewIds = earlierFreeIds(
    collection,
    notes.flatMap(({ cards }) => cards.flatMap(({ reviews = [] }) => reviews.map(({ id }) => id))),
  );
  return notes.map((note) => ({
    ...note,
    noteId: noteIds.get(note.noteId) as number,
    cards: note.cards.map((card) => ({
      ...card,
      cardId: cardIds.get(card.cardId) as number,
      reviews: card.reviews?.map((review) => ({
        ...review,
        id: reviewIds.get(review.id) as number,
      })),
    })),
  }));
}

/** The new id of each old one. They keep their order. */
function nextFreeIds(oldIds: number[], used: Set<number>): Map<number, number> {
  for (const id of oldIds) used.add(id);
  let next = 0;
  return new Map(
    oldIds
      .toSorted((a, b) => a - b)
      .map((oldId) => {
        next = Math.max(next, oldId) + 1;
        while (used.has(next)) next++;
        return [oldId, next];
      }),
  );
}

/**
 * The same for reviews, whose ids move back in time. A bulk change logs thousands of adjacent ids, and
 * going from the latest to the earliest passes each of those only once.
 */
function earlierFreeIds(collection: Database, oldIds: number[]): Map<number, number> {
  const nearestFree = `
    with recursive walk(id) as (select ? union all select walk.id - 1 from walk join revlog using (id))
    select min(id) id from walk`;
  let next = Infinity;
  return new Map(
    oldIds
      .toSorted((a, b) => b - a)
      .map((oldId) => {
        const [free] = select<{ id: number }>(collection, nearestFree, Math.min(next - 1, oldId));
        next = free?.id as number;
        return [oldId, next];
      }),
  );
}
