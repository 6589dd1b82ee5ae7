import type { NoteInfo } from '@/anki/client/actions/replies';
import { invalid } from '@/core/failure';
import { listSome, unique } from '@/core/lists';
import { foldCase, matchName } from '@/text/names';

/** Throws if a wanted field is not in `real`, the field names of all the selected notes. */
export function requireFields(wanted: string[], real: string[]): void {
  const unknown = wanted.find((name) => !matchName(name, real));
  if (unknown === undefined) return;
  throw invalid(
    `None of these notes has a field "${unknown}".`,
    `Their fields are: ${listSome(real, 50)}.`,
  );
}

/** The notes with only the wanted fields. */
export function selectFields(notes: NoteInfo[], wanted: string[] | undefined): NoteInfo[] {
  if (!wanted || notes.length === 0) return notes;
  requireFields(wanted, unique(notes.flatMap((note) => Object.keys(note.fields))));
  const keep = new Set(wanted.map(foldCase));
  return notes.map((note) => ({
    ...note,
    fields: Object.fromEntries(
      Object.entries(note.fields).filter(([name]) => keep.has(foldCase(name))),
    ),
  }));
}
