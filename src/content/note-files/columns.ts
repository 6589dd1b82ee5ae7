import { fold } from '../names';
import type { Column, Hints, Row } from './parsed';

/** What a column holds. */
export type Role = 'tags' | 'deck' | 'noteType' | 'skip' | Column;

const ROLES: [RegExp, Role][] = [
  [/^tags?$/, 'tags'],
  [/^deck ?(name)?$/, 'deck'],
  [/^(note ?type|model ?(name)?)$/, 'noteType'],
  [/^(|-|skip|ignore|guid)$/, 'skip'],
];

const FRONTS = new Set('front question q term word prompt text cloze expression phrase'.split(' '));
const BACKS = new Set([
  'back extra',
  ...'back answer a definition meaning translation response extra'.split(' '),
]);
const LANGUAGES = new Set(
  (
    'english spanish french german italian portuguese russian japanese chinese mandarin korean arabic ' +
    'latin dutch polish swedish greek turkish hindi hebrew vietnamese'
  ).split(' '),
);

/** A name without its letter case, and with `_` or `-` as a space. */
export function plainName(name: string): string {
  return fold(name).replace(/(?<=.)[\s_-]+/g, ' ');
}

/** The position that a common name for a card's side stands for. */
export function sideOf(name: string): 0 | 1 | undefined {
  return FRONTS.has(plainName(name)) ? 0 : BACKS.has(plainName(name)) ? 1 : undefined;
}

const plainNames = new WeakMap<string[], Set<string>>();

/** It is asked for each key of each note in a JSON file, so the names are folded once. */
export function isFieldName(name: string, { fieldNames }: Hints): boolean {
  if (!plainNames.has(fieldNames)) plainNames.set(fieldNames, new Set(fieldNames.map(plainName)));
  return !!plainNames.get(fieldNames)?.has(plainName(name));
}

/** A field's own name wins, in case a note type has one called Tags. */
export function roleOf(name: string, hints: Hints): Role {
  const plain = plainName(name);
  const isField = isFieldName(name, hints);
  const [, role] = ROLES.find(([pattern]) => pattern.test(plain)) ?? [];
  if (role && !(isField && hints.hasType)) return role;
  return { name: isField || !LANGUAGES.has(plain) ? name.trim() : undefined };
}

/** Whether a row names its columns: at least two of its cells do, or all. */
export function isHeader(cells: readonly string[], hints: Hints): boolean {
  const given = new Set(hints.columns?.map(plainName));
  const names = cells.map(plainName).filter(Boolean);
  const naming = names.filter(
    (name) =>
      given.has(name) ||
      // Some note type or other has fields called A and B.
      (isFieldName(name, hints) && (hints.hasType || name.length > 1)) ||
      sideOf(name) !== undefined ||
      LANGUAGES.has(name) ||
      ROLES.some(([role]) => role.test(name)),
  );
  return (
    new Set(naming).size >= Math.min(2, names.length || 1) && naming.length * 2 >= names.length
  );
}

export function rowOf(
  line: number,
  cells: readonly string[],
  roles: readonly Role[],
  isFromAnki = false,
): Row {
  const row: Row = { line, fields: [], tags: [] };
  cells.forEach((text, index) => {
    const role = roles[index] ?? {};
    if (role === 'tags') row.tags = row.tags.concat(tagsIn(text, isFromAnki));
    else if (role === 'deck' || role === 'noteType') row[role] = text.trim() || undefined;
    else if (role !== 'skip') row.fields.push({ ...role, text });
  });
  return row;
}

/** Anki parts tags with spaces, and people with commas. */
export function tagsIn(text: string, isFromAnki = false): string[] {
  return text.split(isFromAnki ? /\s/ : /[\s,;]/).filter(Boolean);
}
