import { z } from 'zod';
import { names } from '@/anki/client/actions/action';
import { callForEach } from '@/anki/ports/batch';
import type { ChangeKind } from '@/changes/change';
import { onEverything } from '@/changes/dependencies';
import { isUnder, missingTags } from '@/text/tags';

/** Tags that Anki lists although no note has them. */
const schema = z.object({ kind: z.literal('unusedTags'), before: names, after: names });

export type UnusedTagsChange = z.output<typeof schema>;

export const unusedTagsChange: ChangeKind<UnusedTagsChange> = {
  schema,
  label: 'Changing the list of tags',
  chunkSize: 1,
  forcesFullSync: false,
  savesTypingFirst: true,
  dependencies: onEverything,
  journalFacts: null,
  check: null,

  apply: (changes, ports) =>
    callForEach(changes, async ({ after }) => {
      const { anki } = ports;
      if (after.length === 0) return anki.call('clearUnusedTags');
      // Anki lists a tag once any note has had it.
      const tagged = { notes: (await ports.notes.find('deck:*')).slice(-1), tags: after.join(' ') };
      return Promise.all([anki.call('addTags', tagged), anki.call('removeTags', tagged)]);
    }),

  async readBack(changes, { notes }) {
    const listed = await notes.tags();
    return changes.map(
      ({ before, after }) =>
        (missingTags(listed, before).length === before.length &&
          missingTags(listed, after).length === 0) ||
        undefined,
    );
  },

  async undo(changes, undo, { notes }) {
    const [listed, used] = await Promise.all([notes.tags(), notes.tagsInUse()]);
    for (const { before, after } of changes) {
      const gone = before.filter((tag) => !listed.some((other) => isUnder(other, tag)));
      const unused = after.length > 0 ? missingTags(used, listed) : [];
      if (gone.length > 0 && (await notes.find('deck:*')).length === 0)
        undo.skip({ name: gone.join(' ') }, 'Anki lists a tag only once a note has had it.');
      else if (gone.length + unused.length > 0)
        undo.changes.push({ kind: 'unusedTags', before: unused, after: gone });
    }
  },
};
