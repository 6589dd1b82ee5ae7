import { abbreviate } from '../clip';
import { normalizeName } from './column-names';
import type { Column, ParseOptions, Row } from './parsed';

/** What a column holds. `tags` are separated by spaces, and those of a `tagList` by commas. */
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

/** Called for each key of each note in a JSON file, so the folded names are cached. */
export function isFieldName(name: string, { fieldNames }: ParseOptions): boolean {
  if (!plainNames.has(fieldNames))
    plainNames.set(fieldNames, new Set(fieldNames.map(normalizeName)));
  return !!plainNames.get(fieldNames)?.has(normalizeName(name));
}

/** The role for a column name. A field of the chosen type wins, even if it is called Tags. */
export function roleOf(name: string, hints: ParseOptions): Role {
  const plain = normalizeName(name);
  const [, role] = ROLES.find(([pattern]) => pattern.test(plain)) ?? [];
  if (role && !(hints.hasType && isFieldName(name, hints))) return role;
  return { name: name.trim(), isExplicit: hints.columns !== undefined };
}

/** Makes a row from cells. A cell with no role is a field, matched by position. */
export function toRow(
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
    else if (role === 'tagList') row.tags = row.tags.concat(splitTags(text, true));
    else if (role !== 'skip') row[role] = text.trim() || undefined;
  });
  return row;
}

/** Tags as people write them: separated by commas if there are any, and else by spaces. */
export function splitTags(text: string, hasCommas = /[,;]/.test(text)): string[] {
  return text
    .split(hasCommas ? /[,;\n]|\s(?=#)/ : /\s/)
    .map(toTag)
    .filter(Boolean);
}

/** Anki's tags hold no spaces, and need no `#`. */
export function toTag(text: string): string {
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
