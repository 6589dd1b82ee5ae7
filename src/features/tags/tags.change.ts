import { z } from 'zod';
import { names } from '@/anki/client/actions/action';
import { callInGroups, noteIdsOf } from '@/anki/ports/batch';
import { type ChangeKind, conflictWith, noteDeleted } from '@/changes/change';
import { onNote } from '@/changes/dependencies';
import { missingTags, sameTags, withoutTags } from '@/text/tags';

const schema = z.object({
  kind: z.literal('tags'),
  noteId: z.number(),
  before: names,
  after: names,
});

export type TagsChange = z.output<typeof schema>;

export const tagsChange: ChangeKind<TagsChange> = {
  schema,
  label: 'Tagging notes',
  chunkSize: 100,
  forcesFullSync: false,
  savesTypingFirst: true,
  dependencies: onNote,
  journalFacts: null,

  // Only the difference is sent, so somebody else's tag is at risk only under one that goes.
  check: {
    canPutBack: true,
    async run(changes, { anki }) {
      const notes = await anki.call('notesInfo', { notes: noteIdsOf(changes) });
      return changes.map((change, index) => {
        const { noteId, before, after } = change;
        const now = notes[index]?.tags;
        if (!now) return noteDeleted(noteId);
        const theirs = missingTags(before, now);
        if (withoutTags(theirs, missingTags(after, before)).length === theirs.length)
          return undefined;
        return conflictWith(change, now, `Note ${noteId} was tagged meanwhile.`);
      });
    },
  },

  apply: (changes, { anki }) =>
    callInGroups(
      changes,
      (change) => JSON.stringify(editOf(change)),
      (group, first) => {
        const [notes, { remove, add }] = [noteIdsOf(group), editOf(first)];
        return Promise.all([
          remove && anki.call('removeTags', { notes, tags: remove }),
          add && anki.call('addTags', { notes, tags: add }),
        ]);
      },
    ),

  async readBack(changes, ports) {
    const notes = await ports.notes.read(noteIdsOf(changes));
    // Somebody else's tags may have come or gone too.
    return changes.map(({ noteId, before, after }) => {
      const now = notes.get(noteId)?.tags;
      if (!now || missingTags(now, missingTags(before, after)).length > 0) return undefined;
      return sameTags(now, missingTags(missingTags(after, before), now)) || undefined;
    });
  },

  /** Only the difference goes back, so tags that came or went since stay as they are. */
  async undo(changes, undo, ports) {
    const notes = await ports.notes.read(changes.map(({ noteId }) => undo.noteId(noteId)));
    for (const { before, after, ...change } of changes) {
      const noteId = undo.noteId(change.noteId);
      const now = notes.get(noteId)?.tags;
      if (!now) {
        undo.skip({ noteId }, 'The note is gone.');
        continue;
      }
      const kept = missingTags(missingTags(before, after), now);
      const back = [...kept, ...missingTags(kept, missingTags(after, before))];
      if (!sameTags(now, back))
        undo.changes.push({ kind: 'tags', noteId, before: now, after: back });
    }
  },
};

/** Removing a tag removes its children, so those that should stay are added again. */
function editOf({ before, after }: TagsChange): { remove: string; add: string } {
  const remove = missingTags(after, before);
  return {
    remove: remove.join(' '),
    add: missingTags(withoutTags(before, remove), after).join(' '),
  };
}
