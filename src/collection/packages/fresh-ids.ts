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

  const givenOut = new Set<number>();
  const freeReviewId = (id: number): number => {
    while (givenOut.has(id) || collection.get('select 1 from revlog where id = ?', id)) id--;
    givenOut.add(id);
    return id;
  };
  return notes.map((note) => ({
    ...note,
    noteId: noteIds.get(note.noteId) as number,
    cards: note.cards.map((card) => ({
      ...card,
      cardId: cardIds.get(card.cardId) as number,
      reviews: card.reviews
        ?.toReversed()
        .map((review) => ({ ...review, id: freeReviewId(review.id) })),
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
