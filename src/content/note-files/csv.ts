import { invalid } from '@/core/failure';
import { isHeader, type Role, roleOf, rowOf, tagsIn } from './columns';
import { restoreFormula } from './formulas';
import type { Hints, Parsed } from './parsed';
import {
  type Cells,
  guessSeparator,
  isBlankRow,
  nameOfSeparator,
  recordsOf,
  separatorNamed,
  usualWidth,
} from './records';

const DIRECTIVE =
  /^"?#(separator|html|tags|columns|notetype|deck|(?:notetype|deck|tags|guid) column|if matches|match scope):(.*)$/i;
const COLUMN_DIRECTIVES = {
  notetype: 'noteType',
  deck: 'deck',
  tags: 'tags',
  guid: 'skip',
} as const;
const MAX_TITLE_ROWS = 10;
/** No text holds it, so a line is one cell. */
const NO_SEPARATOR = '\x1f';

/** CSV, TSV and Anki's own text export. */
export function parseCsv(source: string, hints: Hints): Parsed {
  const { directives, body, firstLine } = splitDirectives(source);
  const named = hints.separator ?? directives.get('separator');
  const separator = named
    ? separatorNamed(named)
    : guessSeparator(body, (cells) => isHeader(cells, hints));
  const { records, problems } = recordsOf(body, separator ?? NO_SEPARATOR, firstLine);
  const isFromAnki = directives.has('html');
  for (const record of records) {
    record.cells = record.cells.map((cell) => restoreFormula(isFromAnki ? cell : cell.trim()));
  }

  const { title, header, data } = splitTop(
    records,
    isFromAnki ? { ...hints, header: hints.header ?? false } : hints,
  );
  const declared = directives.get('columns');
  const names =
    hints.columns ??
    (declared
      ? recordsOf(declared, separator ?? ',').records[0]?.cells.map(restoreFormula)
      : header);
  const roles = rolesOf(names, data, hints);
  const { width } = usualWidth(data);
  const needsBack = !names && !isFromAnki && hints.fieldNames.length > 1;
  if (needsBack && data.length > 0 && data.every(({ cells }) => isFrontAlone(cells))) {
    throw invalid(
      'No separator splits these lines, so each would be a card with no back.',
      'Pass separator, as in " - ", or type. If one field is all there is, name it in columns.',
    );
  }
  for (const [key, role] of hints.columns ? [] : Object.entries(COLUMN_DIRECTIVES)) {
    const position = Number(directives.get(`${key} column`));
    if (position > 0) roles[position - 1] = role;
  }

  const rows = data.flatMap(({ line, cells }) => {
    if (header && cells.join('\n') === header.join('\n')) return [];
    const reason = flawIn(
      cells,
      names?.length ?? (roles.includes('noteType') ? Infinity : width),
      needsBack || width > 1,
    );
    if (reason) problems.push({ line, reason });
    return reason ? [] : rowOf(line, cells, roles, isFromAnki);
  });
  return {
    rows,
    problems,
    detected: {
      separator: separator && nameOfSeparator(separator),
      header: header ?? false,
      title,
    },
    deck: directives.get('deck'),
    noteType: directives.get('notetype'),
    tags: tagsIn(directives.get('tags') ?? ''),
    format: isFromAnki ? (/true/i.test(directives.get('html') ?? '') ? 'html' : 'text') : undefined,
  };
}

/** Anki's `#key:value` lines, comments, and Excel's `sep=`. A spreadsheet pads them with empty cells. */
function splitDirectives(source: string): {
  directives: Map<string, string>;
  body: string;
  firstLine: number;
} {
  const directives = new Map<string, string>();
  let [at, firstLine] = [0, 1];
  for (; at < source.length; firstLine++) {
    const end = source.indexOf('\n', at) + 1 || source.length + 1;
    const line = source.slice(at, end - 1);
    const [, key, value = ''] = DIRECTIVE.exec(line) ?? /^"?(sep)=(.)/i.exec(line) ?? [];
    if (key === undefined && !/^(#[ \u00a0][^\t;,]*)?[\s;,]*$/.test(line)) break;
    if (key)
      directives.set(
        key.toLowerCase().replace(/^sep$/, 'separator'),
        value.replace(/(?<=.)"?[\t;,]*$/, ''),
      );
    at = end;
  }
  return { directives, body: source.slice(at), firstLine };
}

/** A title is a row with one cell, above a header or above an empty row. */
function splitTop(
  records: Cells[],
  hints: Hints,
): { title?: string; header?: string[]; data: Cells[] } {
  const filled = ({ cells }: Cells): string[] => cells.filter((cell) => cell.trim());
  const isWide = usualWidth(records).width > 1;
  const top = records.slice(0, MAX_TITLE_ROWS);
  const firstFull = Math.max(
    top.findIndex((record) => filled(record).length > Number(isWide)),
    0,
  );
  const named = top.findIndex(
    (record) => filled(record).length > Number(isWide) && isHeader(record.cells, hints),
  );
  // Rows of "key, value" can stand above a table too, with an empty row between.
  const isHeaderAt = (at: number): boolean =>
    at === firstFull || (at > 0 && isBlankRow(top[at - 1] as Cells));
  const headerAt =
    hints.header === false ? -1 : isHeaderAt(named) ? named : hints.header ? firstFull : -1;

  const above = records.slice(0, firstFull);
  const isCloze = above.some(({ cells }) => cells[0]?.includes('{{c'));
  const start = headerAt >= 0 ? headerAt : isCloze ? 0 : above.findLastIndex(isBlankRow) + 1;
  return {
    title: records.slice(0, start).flatMap(filled).join(' ').slice(0, 100) || undefined,
    header: records[headerAt]?.cells,
    data: records.slice(headerAt >= 0 ? start + 1 : start).filter((record) => !isBlankRow(record)),
  };
}

function rolesOf(names: string[] | undefined, data: Cells[], hints: Hints): Role[] {
  const isEmpty = (column: number): boolean => data.every(({ cells }) => !cells[column]?.trim());
  if (!names) {
    const firstUsed = data[0]?.cells.findIndex((_, column) => !isEmpty(column)) ?? 0;
    return Array.from({ length: Math.max(firstUsed, 0) }, () => 'skip');
  }
  return names.map((name, column) => {
    if (name.trim() || hints.columns || isEmpty(column)) return roleOf(name, hints);
    // A data frame is saved with its row numbers in a first column that has no name.
    if (column === 0 && data.every(({ cells }) => /^\d*$/.test(cells[0] ?? ''))) return 'skip';
    throw invalid(`Column ${column + 1} has text, but no name in the header.`, COLUMNS_HINT);
  });
}

export const COLUMNS_HINT =
  'Pass columns, with a field name, "tags", "deck" or "skip" for each column.';

function flawIn(cells: string[], most: number, needsBack: boolean): string | undefined {
  const used = cells.findLastIndex((cell) => cell.trim()) + 1;
  if (used > most)
    return `It has ${used} cells, and not ${most}. A cell that holds the separator needs quotes.`;
  if (needsBack && isFrontAlone(cells)) return 'It has no separator.';
}

function isFrontAlone(cells: string[]): boolean {
  return cells.length === 1 && !cells[0]?.includes('{{c');
}
