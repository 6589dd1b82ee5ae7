import { referenceTo, withSource } from '@/content/media-names';
import { Failure, failureAsValue, invalid } from '@/core/failure';
import { unique } from '@/core/lists';
import type { IncomingFile, MediaSource } from '../media/media-intake';
import type { Placements } from '../media/media-planner';
import type { NamedNoteType } from '../note-types/note-type-reader';
import type { MediaChange } from '../write/change';
import { fieldNamed } from './note-checks';

/** With `inPlaceOf`, the file takes the place of that source in a picture that the field has. */
export type NoteMedia = MediaSource & { field: string; inPlaceOf?: string };

export interface Attachment {
  field: string;
  inPlaceOf?: string;
  file: IncomingFile;
}

/** All of a note's files, or why one of them cannot be had. */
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

/** The fields with a reference to each file at their end, and the changes that store the files. */
export function attach(
  given: ReadonlyMap<string, string>,
  attachments: Attachment[] | Failure,
  type: NamedNoteType,
  placements: Placements,
): { fields: Map<string, string>; media: MediaChange[] } {
  if (attachments instanceof Failure) throw attachments;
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
