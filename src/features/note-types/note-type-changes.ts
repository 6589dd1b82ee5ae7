import type { Templates } from '@/anki/client/actions/note-types';
import type { NoteType } from '@/anki/client/actions/replies';
import type { NoteTypePort } from '@/anki/ports/note-types';
import { onEverything } from '@/changes/dependencies';
import type { Undo } from '@/changes/undo';
import { withFieldsRenamed } from '@/text/template';

// What the kinds of change to a note type have in common.

/** Such a change can rewrite every note of the type, so they go one at a time. */
export const CHANGES_A_NOTE_TYPE = {
  label: 'Changing note types',
  chunkSize: 1,
  forcesFullSync: false,
  savesTypingFirst: true,
  dependencies: onEverything,
  journalFacts: null,
};

export function typeEdited(noteType: string): string {
  return `The note type "${noteType}" was edited meanwhile.`;
}

/** For an undo: the note type as it is called today. One that is gone is recorded as a conflict. */
export async function currentType(
  former: string,
  undo: Undo,
  noteTypes: NoteTypePort,
): Promise<NoteType | undefined> {
  const type = await noteTypes.find(undo.noteTypeName(former));
  if (!type) undo.skip({ name: former }, 'The note type is gone.');
  return type;
}

/** For an undo: the templates with the current field names, since Anki updates them on a rename. */
export function currentTemplates(templates: Templates, noteType: string, undo: Undo): Templates {
  const follow = (side: string): string =>
    withFieldsRenamed(side, (former) => undo.fieldName(noteType, former) ?? former);
  return Object.fromEntries(
    Object.entries(templates).map(([name, { Front, Back }]) => [
      name,
      { Front: follow(Front), Back: follow(Back) },
    ]),
  );
}
