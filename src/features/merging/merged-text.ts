import { clozeFieldsOf } from '@/anki/ports/note-checks';
import { fieldsOf } from '@/anki/ports/notes';
import { clozeNumbers } from '@/text/cloze';
import { mediaNamesIn } from '@/text/fields';
import { decodeFileName } from '@/text/media-names';
import { matchName } from '@/text/names';
import { contains, containsWords, isEmptyField } from './held-text';
import type { Member } from './member';

type Fields = ReadonlyMap<string, string>;

export interface LostText {
  noteId: number;
  field: string;
  text: string;
  /** The caller has written the field that it would have gone to, and has left out no picture or sound. */
  isSettled: boolean;
}

/** The kept note's fields with the `given` ones, and the empty ones filled from the first note that has text. */
export function mergedFields(kept: Member, others: Member[], given: Fields): Fields {
  const clozeFields = clozeFieldsOf(kept.type);
  const fillerOf = (name: string): string | undefined =>
    others
      .map(({ note, type }) => note.fields[matchName(name, type.fields) ?? '']?.value ?? '')
      .find(
        (text) =>
          !isEmptyField(text) && (clozeFields.includes(name) || clozeNumbers(text).size === 0),
      );
  return new Map(
    [...fieldsOf(kept.note)].map(([name, own]) => [
      name,
      given.get(name) ?? (isEmptyField(own) ? (fillerOf(name) ?? own) : own),
    ]),
  );
}

/** Each text of these notes that the merged note does not hold. */
export function lostTexts(members: Member[], merged: Fields, given: Fields): LostText[] {
  const names = [...merged.keys()];
  const files = [...merged.values()].flatMap(mediaNamesIn).map(decodeFileName);
  return members.flatMap(({ noteId, note }) =>
    [...fieldsOf(note)].flatMap(([field, text]) => {
      if (isEmptyField(text)) return [];
      const own = matchName(field, names);
      const holds = (name: string): boolean => {
        const held = merged.get(name) ?? '';
        if (own === undefined || own === name)
          return (given.has(name) ? containsWords : contains)(held, text);
        // An answer is not kept just because the question lists it among others.
        const isWrittenAnswer = given.has(name) && name !== names[0];
        return contains(held, text) && (isWrittenAnswer || contains(text, held));
      };
      if ((own !== undefined && holds(own)) || names.some(holds)) return [];
      const hasFiles = mediaNamesIn(text).every((file) => files.includes(decodeFileName(file)));
      return { noteId, field, text, isSettled: given.has(own ?? '') && hasFiles };
    }),
  );
}
