import { abbreviate } from '../clip';
import { plainName } from './column-names';
import type { Column, Hints, Row } from './parsed';

/** What a column holds. `tags` are parted by spaces, and those of a `tagList` by commas. */
export type Role = 'tags' | 'tagList' | 'deck' | 'noteType' | 'guid' | 'skip' | Column;

export const COLUMNS_HINT =
  'Pass columns, with a field name, "tags", "deck" or "skip" for each column. Columns with one field name are joined.';

const ROLES: [RegExp, Role][] = [
  [/^tags?$/, 'tags'],
  [/^deck ?(name)?$/, 'deck'],
  [/^(note ?type|model ?(name)?)$/, 'noteType'],
  [/^guid$/, 'guid'],
  [/^(|-|skip|ignore)$/, 'skip'],
];
const SHOWN_COLUMNS = 20;

const plainNames = new WeakMap<string[], Set<string>>();

/** It is asked for each key of each note in a JSON file, so the names are folded once. */
export function isFieldName(name: string, { fieldNames }: Hints): boolean {
  if (!plainNames.has(fieldNames)) plainNames.set(fieldNames, new Set(fieldNames.map(plainName)));
  return !!plainNames.get(fieldNames)?.has(plainName(name));
}

/** A field's own name wins, in case a note type has one called Tags. */
export function roleOf(name: string, hints: Hints): Role {
  const plain = plainName(name);
  const [, role] = ROLES.find(([pattern]) => pattern.test(plain)) ?? [];
  if (role && !(hints.hasType && isFieldName(name, hints))) return role;
  return { name: name.trim(), isExplicit: hints.columns !== undefined };
}

/** A cell with no role is a field, by its position. */
export function rowOf(
  line: number,
  cells: readonly string[],
  roles: readonly Role[] = [],
  names?: readonly string[],
): Row {
  const row: Row = { line, fields: [], tags: [], source: { cells, names } };
  cells.forEach((text, index) => {
    const role = roles[index] ?? {};
    if (typeof role === 'object') row.fields.push({ ...role, text, index });
    else if (role === 'tags') row.tags = row.tags.concat(text.split(/\s/).filter(Boolean));
    else if (role === 'tagList') row.tags = row.tags.concat(tagsIn(text, true));
    else if (role !== 'skip') row[role] = text.trim() || undefined;
  });
  return row;
}

/** Tags as people write them: parted by commas if there are any, and else by spaces. */
export function tagsIn(text: string, hasCommas = /[,;]/.test(text)): string[] {
  return text
    .split(hasCommas ? /[,;\n]|\s(?=#)/ : /\s/)
    .map(asTag)
    .filter(Boolean);
}

/** Anki's tags hold no spaces, and need no `#`. */
export function asTag(text: string): string {
  return text
    .trim()
    .replace(/^#(?=\p{L})/u, '')
    .replace(/\s+/g, '_');
}

/** For an error: each column with its name and a sample. */
export function describeColumns({ cells, names = [] }: NonNullable<Row['source']>): string {
  const count = Math.max(cells.length, names.length);
  const shown = Array.from({ length: Math.min(count, SHOWN_COLUMNS) }, (_, index) => {
    const sample = JSON.stringify(abbreviate(cells[index] ?? '', 30));
    return [`${index + 1}.`, abbreviate(names[index] ?? '', 30), sample].filter(Boolean).join(' ');
  });
  return `The ${count} columns are: ${shown.join(', ')}${count > SHOWN_COLUMNS ? ', …' : '.'}`;
}
