import type { NoteInfo, NoteType } from '@/anki/client/actions/replies';
import { fieldsOf, type NotePort } from '@/anki/ports/notes';
import { groupBy, sum } from '@/core/lists';
import { cardsOfNote } from '@/text/card-preview';
import type { FieldsChange } from './fields.change';

/** Predicts the cards that Anki adds for these edits. Returns a function that counts them for any subset of the edits. */
export async function predictAddedCards(
  reader: NotePort,
  changes: readonly FieldsChange[],
  notes: ReadonlyMap<number, NoteInfo>,
  typeOf: (note: NoteInfo) => NoteType,
): Promise<(made: readonly FieldsChange[]) => number | undefined> {
  const candidates = changes.flatMap(({ noteId, after }) => {
    const note = notes.get(noteId) as NoteInfo;
    const cardsWith = (edits: FieldsChange['after']): number[] => {
      const fields = new Map([...fieldsOf(note), ...Object.entries(edits)]);
      return cardsOfNote({ fields, tags: note.tags }, typeOf(note));
    };
    const [old, now] = [cardsWith({}), cardsWith(after)];
    const mayGain = now.length > note.cards.length || now.some((ord) => !old.includes(ord));
    return mayGain ? now.map((ord) => ({ noteId, ord })) : [];
  });
  // A card that an earlier edit left blank still exists, and is not made again.
  const missing = await Promise.all(
    [...groupBy(candidates, ({ ord }) => ord)].map(async ([ord, group]) => {
      const ids = group.map(({ noteId }) => noteId);
      const notesWithCard = await reader.among(ids, `card:${ord + 1}`);
      return ids.filter((id) => !notesWithCard.has(id));
    }),
  );
  const byNote = groupBy(missing.flat(), (id) => id);
  return (made) => sum(made.map(({ noteId }) => byNote.get(noteId)?.length ?? 0)) || undefined;
}
