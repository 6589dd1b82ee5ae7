import { fieldNamed } from '@/anki/ports/note-checks';
import type { NamedNoteType } from '@/anki/ports/note-types';
import { Failure, failureAsValue, invalid } from '@/core/failure';
import { unique } from '@/core/lists';
import type { IncomingFile, MediaSource } from '@/features/media/media-intake';
import type { Placements } from '@/features/media/media-planner';
import type { MediaChange } from '@/features/media/media.change';
import { referenceTo, withSource } from '@/text/media-names';

/** A file for a field. With `inPlaceOf`, it replaces that `src` of a picture in the field. */
export type NoteMedia = MediaSource & { field: string; inPlaceOf?: string };

export interface Attachment {
  field: string;
  inPlaceOf?: string;
  file: IncomingFile;
}

/** Loads a note's files. Returns the first failure, if there is one. */
export async function loadAttachments(
  media: readonly NoteMedia[],
  load: (source: MediaSource) => Promise<IncomingFile>,
): Promise<Attachment[] | Failure> {
  const all = await Promise.all(
    media.map(({ field, inPlaceOf, ...source }) =>
      load(source).then((file) => ({ field, inPlaceOf, file }), failureAsValue),
    ),
  );
  return all.find((item) => item instanceof Failure) ?? (all as Attachment[]);
}

export function filesIn(attachments: readonly (Attachment[] | Failure)[]): IncomingFile[] {
  return attachments.flatMap((items) =>
    items instanceof Failure ? [] : items.map(({ file }) => file),
  );
}

/** Appends a reference to each file to its field, and returns the changes that store the files. */
export function attach(
  given: ReadonlyMap<string, string>,
  attachments: Attachment[] | Failure,
  type: NamedNoteType,
  placements: Placements,
): { fields: ReadonlyMap<string, string>; media: MediaChange[] } {
  if (attachments instanceof Failure) throw attachments;
  if (attachments.length === 0) return { fields: given, media: [] };
  const fields = new Map(given);
  for (const { field, inPlaceOf, file } of attachments) {
    if (!file.kind)
      throw invalid(`${file.name} is not a picture, sound or video, so a field cannot show it.`);
    const name = fieldNamed(field, type);
    const text = fields.get(name) ?? '';
    const reference = referenceTo(placements(file).name, file.kind);
    if (inPlaceOf !== undefined)
      fields.set(name, withSource(text, inPlaceOf, placements(file).name));
    else if (!text.includes(reference)) fields.set(name, text + reference);
  }
  return {
    fields,
    media: unique(attachments.flatMap(({ file }) => placements(file).change ?? [])),
  };
}
