import { invalid } from '@/core/failure';
import type { AnkiHeaders } from './anki-headers';
import { sideOf } from './column-names';
import { isFieldName, type Role, roleOf, toRow } from './columns';
import { unescapeFormula } from './formulas';
import type { ParseOptions, ParsedFile } from './parsed';
import { isBlankRow, readRecords, type TableRow } from './records';

type Values = AnkiHeaders['values'];

const IF_MATCHES = {
  'update current': 'update',
  'keep current': 'skip',
  'keep both': 'add',
} as const;
const MATCH_SCOPES = { notetype: 'collection', 'notetype + deck': 'deck' } as const;
const ESCAPES: Record<string, string> = {
  ...{ '&': '&amp;', '<': '&lt;', '>': '&gt;' },
  ...{ '"': '&quot;', "'": '&#x27;', '\n': '<br>' },
};
/** Without `#html`, Anki looks for tags in this many rows. */
const PREVIEW_ROWS = 5;
/** Anki would also take `List<String>` for a tag, and the card would lose that word. */
const HTML_TAG = /<\/\w+>|<(br|hr|img|div|p|b|i|u|span|audio|video)(\s[^<>]*|\/)?>/i;

/** A file with Anki's headers gives the notes that Anki's own importer makes of it. */
export function parseAnkiText(
  headers: AnkiHeaders,
  separator: string,
  hints: ParseOptions,
): ParsedFile {
  const { values, body, firstLine } = headers;
  const read = readRecords(body, separator, { firstLine, asAnki: true });
  const data = read.records.filter((record) => !isBlankRow(record));
  for (const record of data) record.cells = record.cells.map(unescapeFormula);

  const header = (hints.header ?? isHeaderRow(data[0], hints)) ? data.shift()?.cells : undefined;
  const names = readRecords(values.get('columns') ?? '', separator).records[0]?.cells ?? header;
  const roles = ankiRoles(names ?? [], values, hints);
  const rows = data.map(({ line, cells }) => toRow(line, cells, roles, names));

  const format = detectFormat(data, values);
  const escapes = format === 'text' && hints.format === undefined;
  for (const field of escapes ? rows.flatMap(({ fields }) => fields) : [])
    field.text = field.text.replace(/[&<>"'\n]/g, (sign) => ESCAPES[sign] ?? sign);

  const onDuplicate = readChoice(values, 'if matches', IF_MATCHES);
  const mayHaveTags = !hints.columns && !roles.includes('tags') && !roles.includes('noteType');
  return {
    rows,
    problems: read.problems,
    unusedLines: [...headers.comments, ...read.comments],
    detected: { header: header ?? false, html: format && format === 'html', onDuplicate },
    deck: values.get('deck')?.trim() || undefined,
    noteType: values.get('notetype')?.trim() || undefined,
    tags: values.get('tags')?.split(/\s/).filter(Boolean),
    format: format && 'html',
    anki: {
      onDuplicate,
      matchScope: readChoice(values, 'match scope', MATCH_SCOPES),
      columnsForFieldsOrTags: mayHaveTags ? rows[0]?.fields.length : undefined,
    },
  };
}

/** Anki's format has no header row, but a first row such as `Front,Back` is not meant as a note. */
function isHeaderRow(record: TableRow | undefined, hints: ParseOptions): boolean {
  const cells = record?.cells ?? [];
  const isName = (cell: string): boolean =>
    cell.length > 1 &&
    (isFieldName(cell, hints) ||
      sideOf(cell) !== undefined ||
      typeof roleOf(cell, hints) === 'string');
  return cells.every(isName) && new Set(cells.map((cell) => sideOf(cell) ?? cell)).size > 1;
}

function ankiRoles(names: string[], values: Values, hints: ParseOptions): Role[] {
  if (hints.columns) return hints.columns.map((name) => roleOf(name, hints));
  // Where each row has its own note type, fields go by position.
  const roles = (values.has('notetype column') ? [] : names).map((name) =>
    name ? roleOf(name, hints) : {},
  );
  for (const role of ['noteType', 'deck', 'tags', 'guid'] as const) {
    const key = `${role.toLowerCase()} column`;
    const position = values.get(key) ?? '0';
    if (!/^\d{1,3}$/.test(position))
      throw invalid(`#${key}: is "${position}".`, "Give the column's number, counted from 1.");
    if (Number(position) > 0) roles[Number(position) - 1] = role;
  }
  return roles;
}

/** Returns `undefined` if HTML appears only below the rows that Anki checks. Then `auto` applies. */
function detectFormat(data: TableRow[], values: Values): 'html' | 'text' | undefined {
  const declared = readChoice(values, 'html', { true: 'html', false: 'text' } as const);
  if (declared) return declared;
  const first = data.findIndex(({ cells }) => cells.some((cell) => HTML_TAG.test(cell)));
  return first < 0 ? 'text' : first < PREVIEW_ROWS ? 'html' : undefined;
}

/** Reads a header with fixed values. Anki ignores an unknown value, but here it is an error. */
function readChoice<T>(values: Values, key: string, choices: Record<string, T>): T | undefined {
  const value = values.get(key)?.toLowerCase();
  if (value === undefined) return undefined;
  if (Object.hasOwn(choices, value)) return choices[value];
  throw invalid(`#${key}: is "${value}".`, `It can be: ${Object.keys(choices).join(', ')}.`);
}
