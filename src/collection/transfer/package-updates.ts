import type { NoteInfo, NoteType } from '@/anki/replies';
import { matchName } from '@/content/names';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { planEdit, planTags } from '../notes/edit-plans';
import { fieldsOf } from '../notes/note-reader';
import type { PackagedNote } from '../packages/package-reader';
import type { Change } from '../write/change';

/** What makes a note like its copy in a package. It throws if that cannot be done. */
export function planUpdate(packaged: PackagedNote, note: NoteInfo, type: NoteType): Change[] {
  const fields = fitted(packaged.fields, [...fieldsOf(note).keys()]);
  return [...planEdit(note, type, fields), ...planTags(note, packaged.tags)];
}

/** The user may have moved or renamed fields since. */
function fitted(packaged: ReadonlyMap<string, string>, ours: string[]): Map<string, string> {
  const theirs = [...packaged.keys()];
  const fields = new Map<string, string>();
  for (const [given, text] of packaged) {
    const name = matchName(given, ours) ?? inPlaceOf(given, theirs, ours);
    if (name !== undefined) fields.set(name, text);
    else if (text !== '')
      throw invalid(`The note type here has no field "${given}".`, 'addModelField adds one.');
  }
  return fields;
}

function inPlaceOf(missing: string, theirs: string[], ours: string[]): string | undefined {
  const name = ours[theirs.indexOf(missing)];
  if (name === undefined || ours.length !== theirs.length || matchName(name, theirs)) return;
  currentJob().warn(`The package's field ${missing} is taken for ${name}, which has its place.`);
  return name;
}
