import { z } from 'zod';
import { noteIdsOf } from '@/anki/ports/batch';
import { holdsFields, sameFields } from '@/anki/ports/notes';
import { type FieldTexts, fieldTextsByName } from '@/anki/ports/snapshots';
import { type ChangeKind, conflictWith, noteDeleted } from '@/changes/change';
import { onNote, thing } from '@/changes/dependencies';
import { noteTexts } from '@/changes/shown-texts';
import { sameText } from '@/text/fields';
import { MAY_ADD_CARDS, removeAddedCards } from './note-changes';

const schema = z.object({
  kind: z.literal('fields'),
  noteId: z.number(),
  before: fieldTextsByName,
  after: fieldTextsByName,
  ...MAY_ADD_CARDS,
});

export type FieldsChange = z.output<typeof schema>;

export const fieldsChange: ChangeKind<FieldsChange, { cardIds: number[] }> = {
  schema,
  label: 'Editing notes',
  chunkSize: () => ({ stepwise: 25, atomic: 1000 }),
  forcesFullSync: false,
  savesTypingFirst: true,
  dependencies: (change) => onNote(change, thing.filesIn(change.after)),
  journalFacts: null,
  texts: ({ noteId, before, after }) => [noteTexts(noteId, before), noteTexts(noteId, after)],

  check: {
    canPutBack: true,
    async run(changes, { anki }) {
      const notes = await anki.call('notesInfo', { notes: noteIdsOf(changes) });
      return changes.map((change, index) => {
        const { noteId, before, after } = change;
        const note = notes[index];
        if (!note) return noteDeleted(noteId);
        const now: FieldTexts = {};
        for (const name of Object.keys(after)) {
          const field = note.fields[name];
          if (!field) return { reason: `Note ${noteId} no longer has the field ${name}.` };
          now[name] = field.value;
        }
        const isAsRead = Object.entries(now).every(([name, text]) =>
          sameText(text, before[name] ?? ''),
        );
        if (isAsRead || sameFields(now, after)) return undefined;
        return conflictWith(change, now, `Note ${noteId} was edited meanwhile.`);
      });
    },
  },

  apply: (changes, { notes }) => notes.updateFields(changes),

  async readBack(changes, ports) {
    const notes = await ports.notes.read(noteIdsOf(changes));
    return changes.map(({ noteId, after }) => {
      const note = notes.get(noteId);
      return note && holdsFields(note, after) ? { cardIds: note.cards } : undefined;
    });
  },

  complete({ newestCard, ...change }, { cardIds }) {
    const addedCards = cardIds.filter((id) => id > (newestCard ?? Infinity));
    return addedCards.length > 0 ? { ...change, addedCards } : change;
  },

  async undo(changes, undo, ports) {
    const notes = await ports.notes.read(changes.map(({ noteId }) => undo.noteId(noteId)));
    const addedCards: number[] = [];
    for (const change of changes) {
      const noteId = undo.noteId(change.noteId);
      const note = notes.get(noteId);
      if (!note) {
        undo.skip({ noteId }, 'The note is gone.');
        continue;
      }
      const back: FieldsChange = { kind: 'fields', noteId, before: {}, after: {} };
      const conflictsSoFar = undo.conflicts.length;
      for (const [former, old] of Object.entries(change.before)) {
        const name = undo.fieldName(note.modelName, former) ?? '';
        const now = note.fields[name]?.value;
        if (now === undefined) undo.skip({ noteId, name: former }, 'The field is gone.');
        if (now === undefined || sameText(now, old)) continue;
        const isEdited = !sameText(now, change.after[former] ?? '');
        if (!undo.proceedOrSkip({ noteId, name }, isEdited && 'It was edited since.')) continue;
        [back.before[name], back.after[name]] = [now, old];
      }
      if (Object.keys(back.after).length === 0) continue;
      undo.changes.push({ ...back, newestCard: Math.max(...note.cards) });
      // The undo of a merge can give such a card to another note.
      const own = (change.addedCards ?? []).filter((id) => note.cards.includes(undo.cardId(id)));
      if (undo.conflicts.length === conflictsSoFar) addedCards.push(...own);
    }
    await removeAddedCards(addedCards, undo, ports);
  },
};
