import type { NoteInfo, NoteType } from '@/anki/client/actions/replies';
import { matchName } from '@/text/names';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { planEdit, planTags } from '@/features/notes/edit-plans';
import { fieldsOf } from '@/anki/ports/notes';
import type { PackagedNote } from '@/anki/packages/package-reader';
import type { Change } from '@/changes/change';

/** The changes that make a note match its copy in a package. Throws if that is not possible. */
export function planUpdate(packaged: PackagedNote, note: NoteInfo, type: NoteType): Change[] {
  const fields = mapFields(packaged.fields, [...fieldsOf(note).keys()]);
  return [...planEdit(note, type, fields), ...planTags(note, packaged.tags)];
}

/** Maps the package's fields to the note's, which the user may have moved or renamed. */
function mapFields(packaged: ReadonlyMap<string, string>, ours: string[]): Map<string, string> {
  const theirs = [...packaged.keys()];
  const fields = new Map<string, string>();
  for (const [given, text] of packaged) {
    const name = matchName(given, ours) ?? fieldAtSamePosition(given, theirs, ours);
    if (name !== undefined) fields.set(name, text);
    else if (text !== '')
      throw invalid(`The note type here has no field "${given}".`, 'addModelField adds one.');
  }
  return fields;
}

function fieldAtSamePosition(
  missing: string,
  theirs: string[],
  ours: string[],
): string | undefined {
  const name = ours[theirs.indexOf(missing)];
  if (name === undefined || ours.length !== theirs.length || matchName(name, theirs)) return;
  currentJob().warn(`The package's field ${missing} is taken for ${name}, which has its place.`);
  return name;
}
