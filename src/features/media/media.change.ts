import { z } from 'zod';
import { callForEach } from '@/anki/ports/batch';
import { FileTooLarge, ifTooLarge, QUICK_UPLOAD_BYTES } from '@/anki/ports/media';
import { type NotePort, textOf } from '@/anki/ports/notes';
import type { ChangeKind } from '@/changes/change';
import { thing } from '@/changes/dependencies';
import type { Undo } from '@/changes/undo';
import { inChunks } from '@/core/chunks';
import { mediaContent, UNREAD } from '@/core/spool';
import { mediaNamesIn } from '@/text/fields';
import { anyOf, usingMedia, WITH_MEDIA } from '@/text/search';

const FEW_FILES = 10;

const schema = z.object({
  kind: z.literal('media'),
  name: z.string(),
  before: mediaContent.nullable(),
  after: mediaContent.nullable(),
});

export type MediaChange = z.output<typeof schema>;

export const mediaChange: ChangeKind<MediaChange> = {
  schema,
  label: 'Storing media',
  chunkSize: 4,
  forcesFullSync: false,
  savesTypingFirst: false,
  // A note that stays as it is may still use a file that was to go.
  dependencies: ({ name, after }) => ({
    provides: [thing.file(name)],
    needs: after ? [] : [thing.allNotes],
  }),
  journalFacts: ({ before }) => ({ replacedFile: before }),
  nameOf: ({ name }) => name,

  // A new file needs none, since Anki stores it under another name if that one is taken.
  check: {
    canPutBack: false,
    run: (changes, { media }) =>
      Promise.all(
        changes.map(async ({ name, before }) => {
          const hash = before && (await media.hash(name));
          return hash && hash !== before.hash
            ? { reason: `The file ${name} was changed meanwhile.` }
            : undefined;
        }),
      ),
  },

  apply: (changes, { anki, media }) =>
    callForEach(changes, ({ name, before, after }) =>
      after
        ? media.store(name, after, before !== null)
        : anki.call('deleteMediaFile', { filename: name }),
    ),

  async readBack(changes, { media }, sent) {
    const replies = await sent.replies;
    return Promise.all(
      changes.map(async ({ name, after }, index) => {
        // Anki answers with the name that holds this content, so a large file need not come back.
        const isConfirmed = replies[index] === name && after && after.size > QUICK_UPLOAD_BYTES;
        return (
          (isConfirmed ? await media.exists(name) : (await media.hash(name)) === after?.hash) ||
          undefined
        );
      }),
    );
  },

  async undo(changes, undo, { media, notes }) {
    const inUse = changes.some(({ before }) => !before)
      ? await filesInUse(changes, undo, notes)
      : undefined;
    const plan = async ({ name, before, after }: MediaChange): Promise<MediaChange | undefined> => {
      const now = await media.copy(name, undo.spool).catch(ifTooLarge);
      if (now instanceof FileTooLarge) return void undo.skip({ name }, now.message);
      if (now?.hash === before?.hash) return undefined;
      const isChanged = after?.hash !== UNREAD.hash && now?.hash !== after?.hash;
      const conflict = isChanged
        ? 'It was changed since.'
        : !before && inUse?.has(name) && 'A note uses it.';
      return undo.proceedOrSkip({ name }, conflict)
        ? { kind: 'media', name, before: now, after: before }
        : undefined;
    };
    const planned = await inChunks(changes, { first: 4, label: 'Checking media' }, (chunk) =>
      Promise.all(chunk.map(plan)),
    );
    for (const change of planned) if (change) undo.changes.push(change);
  },
};

/** The files that notes will still refer to once the undo is done. */
async function filesInUse(
  changes: MediaChange[],
  undo: Undo,
  notes: NotePort,
): Promise<Set<string>> {
  // Each search reads every note, so for many files one search finds all notes with any.
  const search =
    changes.length > FEW_FILES ? WITH_MEDIA : anyOf(changes.map(({ name }) => usingMedia(name)));
  const staying = (await notes.find(search)).filter((id) => !undo.leaving.notes.has(id));
  const edits = new Map(
    undo.changes.filter((c) => c.kind === 'fields').map((c) => [c.noteId, c.after]),
  );
  return new Set(
    [...(await notes.read(staying)).values()]
      .flatMap((note) => Object.values({ ...textOf(note).fields, ...edits.get(note.noteId) }))
      .flatMap(mediaNamesIn),
  );
}
