import type { NoteInfo, NoteType } from '@/anki/replies';
import { cardsOfNote } from '@/content/card-preview';
import { groupBy, sum } from '@/core/lists';
import type { FieldsChange } from '../write/change';
import { fieldsOf, type NoteReader } from './note-reader';

/** Works out the cards that Anki makes for these edits. Gives a function that counts them for some of the edits. */
export async function gainedCards(
  reader: NoteReader,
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
      const holders = await reader.among(ids, `card:${ord + 1}`);
      return ids.filter((id) => !holders.has(id));
    }),
  );
  const byNote = groupBy(missing.flat(), (id) => id);
  return (made) => sum(made.map(({ noteId }) => byNote.get(noteId)?.length ?? 0)) || undefined;
}
