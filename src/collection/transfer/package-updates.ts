import type { NoteInfo, NoteType } from '@/anki/replies';
import { withFilesOf } from '@/content/media-names';
import { matchName } from '@/content/names';
import { attempt, Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { groupBy, listSome } from '@/core/lists';
import { planEdit, planTags } from '../notes/edit-plans';
import { fieldsOf } from '../notes/note-reader';
import type { Change } from '../write/change';
import type { PackagedNote } from './package-reader';

/** The changes of each note that differs from its copy in a package. */
export function planUpdates(known: Map<PackagedNote, NoteInfo>, types: NoteType[]): Change[][] {
  const refused: { noteId: number; reason: string }[] = [];
  const planned = [...known].map(([{ fields, tags }, note]): Change[] => {
    const type = types.find(({ name }) => name === note.modelName) as NoteType;
    const edit = attempt(() => planEdit(note, type, fitted(fields, fieldsOf(note))));
    if (!(edit instanceof Failure)) return [...edit, ...planTags(note, tags)];
    refused.push({ noteId: note.noteId, reason: edit.explanation });
    return [];
  });
  for (const [reason, notes] of groupBy(refused, ({ reason }) => reason))
    currentJob().warn(`Not updated: ${listSome(notes.map(({ noteId }) => noteId))}. ${reason}`);
  return planned.filter((changes) => changes.length > 0);
}

/** The user may have moved or renamed fields since, and Anki may have given the files other names. */
function fitted(
  packaged: ReadonlyMap<string, string>,
  held: ReadonlyMap<string, string>,
): Map<string, string> {
  const [theirs, ours] = [[...packaged.keys()], [...held.keys()]];
  const heldText = [...held.values()].join('\n');
  const fields = new Map<string, string>();
  for (const [given, text] of packaged) {
    const name = matchName(given, ours) ?? inPlaceOf(given, theirs, ours);
    if (name === undefined && text === '') continue;
    if (name === undefined)
      throw invalid(`The note type here has no field "${given}".`, 'addModelField adds one.');
    // Anki imports no file for a note that it has, and one of the same name may be another picture.
    const withFiles = withFilesOf(text, heldText);
    if (withFiles === undefined)
      throw invalid('The package gives them more media.', 'File > Import in Anki brings it.');
    fields.set(name, withFiles);
  }
  return fields;
}

function inPlaceOf(missing: string, theirs: string[], ours: string[]): string | undefined {
  const name = ours[theirs.indexOf(missing)];
  if (name === undefined || ours.length !== theirs.length || matchName(name, theirs)) return;
  currentJob().warn(`The package's field ${missing} is taken for ${name}, which has its place.`);
  return name;
}
