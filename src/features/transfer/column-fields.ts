import type { NoteType } from '@/anki/client/actions/replies';
import { matchName } from '@/text/names';
import { languageCode, normalizeName, sideOf } from '@/text/note-files/column-names';
import type { Column } from '@/text/note-files/parsed';

/** The place of a column that is not imported. */
export const LEFT_OUT = Symbol('left out');

export type Place = string | typeof LEFT_OUT | undefined;

/** The field that each column fills, or `undefined` if it has none. Several can fill one field. */
export function placeColumns(columns: Column[], type: NoteType): Place[] {
  const { fields } = type;
  const places: Place[] = columns.map(({ name }) => name && fieldNamed(name, type));
  const isFree = (field: string | undefined): boolean => !!field && !places.includes(field);

  // Common words, such as Question and Answer.
  columns.forEach(({ name = '' }, at) => {
    const field = fields[sideOf(name) ?? -1];
    if (!places[at] && isFree(field)) places[at] = field;
  });
  const isComplete = (type.isCloze ? fields.slice(0, 1) : fields.slice(0, 2)).every(
    (field) => !isFree(field),
  );
  // A column with an unknown name goes to the field at its position, if the known columns are in order.
  const named = places.filter(Boolean).length;
  const isInOrder = columns.every(
    ({ position }, at) => !places[at] || places[at] === fields[position ?? at],
  );
  columns.forEach(({ name, position, isExplicit, isOptional }, at) => {
    if (places[at]) return;
    const own = fields[position ?? at];
    const sameName = columns.findIndex((other) => name && other.name === name);
    if (name === undefined) places[at] = isFree(own) ? own : undefined;
    else if (sameName < at) places[at] = places[sameName];
    else if (sideOf(name) === 1 && !fields.some(isFree)) places[at] = fields[1];
    else if (isOptional && isComplete) places[at] = LEFT_OUT;
    else if (isFree(own) && isInOrder && sideOf(name) === undefined) {
      const isCertain = !isExplicit && (named === 0 || fields.length === 2);
      if (isCertain || languageCode(name)) places[at] = own;
    }
  });
  return places.map((place) => place || undefined);
}

export function fieldNamed(name: string, { fields }: NoteType): string | undefined {
  return (
    matchName(name, fields) ?? fields.find((field) => normalizeName(field) === normalizeName(name))
  );
}
