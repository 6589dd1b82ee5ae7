import { z } from 'zod';
import { ids } from '@/anki/client/actions/action';
import { LostReply } from '@/anki/client/errors';
import { holdsFields } from '@/anki/ports/notes';
import type { Ports } from '@/anki/ports/port';
import { noteContent, type NoteText } from '@/anki/ports/snapshots';
import type { ChangeKind } from '@/changes/change';
import { thing } from '@/changes/dependencies';
import type { Undo } from '@/changes/undo';
import { groupBy } from '@/core/lists';
import { conflictOverNote, currentTypes, isSameNote } from './note-changes';

const schema = z.object({
  kind: z.literal('noteAddition'),
  before: z.null(),
  after: noteContent,
  /** The notes with its first field beforehand, to tell it from them if its id never reaches us. */
  twins: ids,
  /** Where it must have no duplicate. Anki checks that again, as another writer may add one first. */
  uniqueIn: z.enum(['collection', 'deck']).optional(),
  /** Known afterwards. */
  noteId: z.number().optional(),
});

export type NoteAddition = z.output<typeof schema>;

export const noteAdditionChange: ChangeKind<NoteAddition, { noteId: number; cardIds: number[] }> = {
  schema,
  label: 'Adding notes',
  // Notes with guids may go in as a package, and each package costs a few copies of the collection.
  chunkSize: ([first]) => ({ stepwise: first?.after.guid ? Infinity : 25, atomic: 2500 }),
  forcesFullSync: false,
  savesTypingFirst: true,
  dependencies: ({ after }) => ({
    provides: [],
    needs: [...thing.decks(after.deck), ...thing.filesIn(after.fields)],
  }),
  journalFacts: ({ noteId }) => ({ addedNote: noteId }),
  check: null,
  apply: (changes, { notes }) => notes.add(changes),

  async readBack(changes, { decks, notes, noteTypes }, sent) {
    const [replies, tree, typeOf] = await Promise.all([
      sent.replies,
      decks.tree(),
      noteTypes.ofNotes(changes.map(({ after }) => ({ modelName: after.noteType }))),
    ]);
    const idIn = (reply: unknown): number | undefined => (reply as { noteId?: number }).noteId;
    const added = changes.map(
      ({ after: { noteType, deck, fields, guid }, twins: known }, index) => ({
        ...{ type: typeOf({ modelName: noteType }), deck: tree.get(deck), fields, guid, known },
        noteId: idIn(replies[index]),
      }),
    );
    const idsOf = (some: typeof added): number[] => some.flatMap(({ noteId }) => noteId ?? []);

    const lost = added.filter((_, index) => replies[index] instanceof LostReply);
    if (lost.length > 0) {
      const found = await notes.findAdded(lost, [
        ...sent.earlier.flat().flatMap((reply) => idIn(reply) ?? []),
        ...idsOf(added),
      ]);
      lost.forEach((note, index) => (note.noteId = found[index]));
    }
    const groups = [...groupBy(added, ({ deck, type }) => `${deck.id} ${type.id}`).values()];
    const [held] = await Promise.all([
      notes.read(idsOf(added)),
      ...groups.flatMap((group) =>
        group
          .slice(0, 1)
          .map(({ type, deck }) => notes.moveMisplacedCards(idsOf(group), type, deck)),
      ),
    ]);
    return added.map(({ noteId = 0, fields }) => {
      const note = held.get(noteId);
      return note && holdsFields(note, fields) ? { noteId, cardIds: note.cards } : undefined;
    });
  },

  complete: (change, { noteId }) => ({ ...change, noteId }),

  undo: removeAddedNotes,
};

/** A note whose id never reached the journal is looked for by its text. */
export async function removeAddedNotes(
  added: { noteId?: number; after: NoteText; twins: number[] }[],
  undo: Undo,
  { notes, noteTypes }: Ports,
): Promise<void> {
  const ids = new Map(
    added.flatMap((note) => (note.noteId ? [[note, undo.noteId(note.noteId)]] : [])),
  );
  if (ids.size < added.length) {
    const typeNamed = await currentTypes(undo, noteTypes);
    const lost = added.flatMap((note) => {
      const type = typeNamed(note.after.noteType);
      return type && !note.noteId
        ? { note, type, fields: note.after.fields, known: note.twins }
        : [];
    });
    const found = await notes.findAdded(lost, [...ids.values(), ...undo.addedLater]);
    lost.forEach(({ note }, index) => found[index] && ids.set(note, found[index]));
  }
  const held = await notes.snapshots([...ids.values()]);
  for (const note of added) {
    const noteId = ids.get(note) ?? 0;
    const now = held.get(noteId);
    if (
      !now ||
      !undo.proceedOrSkip(
        { noteId },
        conflictOverNote(now, !isSameNote(now, note.after, undo), undo),
      )
    )
      continue;
    undo.changes.push({ kind: 'noteRemoval', noteId, before: now, after: null });
    undo.leaving.notes.add(noteId);
    for (const { cardId } of now.cards) undo.leaving.cards.add(cardId);
  }
}
