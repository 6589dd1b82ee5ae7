import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { newNoteType } from '@/anki/client/actions/note-types';
import type { NoteType } from '@/anki/client/actions/replies';
import { callForEach } from '@/anki/ports/batch';
import type { ChangeKind } from '@/changes/change';
import { CHANGES_A_NOTE_TYPE } from './note-type-changes';

const schema = z.object({ kind: z.literal('noteType'), before: z.null(), after: newNoteType });

export type NoteTypeCreation = z.output<typeof schema>;

export const noteTypeCreationChange: ChangeKind<NoteTypeCreation, NoteType> = {
  schema,
  ...CHANGES_A_NOTE_TYPE,

  check: null,
  apply: (changes, { anki }) =>
    callForEach(changes, ({ after }) => anki.call('createModel', after)),

  readBack: (changes, { noteTypes }) =>
    Promise.all(
      changes.map(async ({ after }) => {
        const type = await noteTypes.find(after.modelName);
        return isDeepStrictEqual(type?.fields, after.inOrderFields) ? type : undefined;
      }),
    ),

  // Removing a note type would force a full sync.
  undo: null,
};
