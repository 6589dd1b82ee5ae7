import { invalid } from '@/core/failure';
import { hasCloze } from '../cloze';
import { normalizeName } from './column-names';
import { COLUMNS_HINT, describeColumns, isFieldName, type Role, roleOf, toRow } from './columns';
import { splitHeader } from './header';
import type { ParseOptions, ParsedFile } from './parsed';
import { isFilled, type TableRow, usualWidth } from './records';

const ROW_NUMBER = /^(|#|№|no\.?|nr\.?|n|id|index|card|card #|number)$/;

/** The notes of a plain table, whether it comes from a CSV file or a spreadsheet. */
export function parseTable(records: TableRow[], hints: ParseOptions): ParsedFile {
  const { title, header, data } = splitHeader(records, hints);
  const roles = columnRoles(header, data, hints);
  const { width } = usualWidth(data);
  const names = hints.columns ?? header;
  const maxCells = names?.length ?? width;
  const headerText = header?.join('\n');

  const titleText = title.flatMap(({ cells }) => cells.filter(Boolean)).join(' ');
  const parsed: ParsedFile = {
    rows: [],
    problems: [],
    unusedLines: title.map(({ line }) => line),
    detected: { header: header ?? false, title: titleText.slice(0, 100) || undefined },
  };
  for (const { line, cells, html, errors } of data) {
    if (header && cells.join('\n') === headerText) continue;
    const used = cells.findLastIndex(isFilled) + 1;
    const error = errors?.find((reason, column) => reason && roles[column] !== 'skip');
    if (width > 1 && cells.length === 1 && /^#\s/.test(cells[0] ?? '')) {
      parsed.unusedLines.push(line);
    } else if (error) {
      parsed.problems.push({ line, reason: error });
    } else if (used > maxCells) {
      const columns = describeColumns({ cells: cells.slice(0, used), names: header });
      const reason = `It has ${used} cells, and not ${maxCells}. ${columns} Put a cell that holds the separator in quotes, or name each in columns.`;
      parsed.problems.push({ line, reason });
    } else if (width > 1 && isOnlyFront(cells)) {
      parsed.problems.push({ line, reason: 'It has no separator.' });
    } else {
      const row = toRow(line, cells, roles, header);
      if (html) for (const field of row.fields) field.text = html[field.index ?? 0] ?? field.text;
      parsed.rows.push(row);
    }
  }
  return parsed;
}

/** The role of each column: from `columns`, or else from the header and the cells under it. */
export function columnRoles(
  header: string[] | undefined,
  data: TableRow[],
  hints: ParseOptions,
): Role[] {
  const every = (column: number, pattern: RegExp): boolean =>
    data.every(({ cells }) => pattern.test(cells[column] ?? ''));
  const isEmpty = (column: number): boolean => every(column, /^\s*$/);
  const names = hints.columns ?? header;
  if (!names) {
    const firstUsed = data[0]?.cells.findIndex((_, column) => !isEmpty(column)) ?? 0;
    return Array.from({ length: Math.max(firstUsed, 0) }, () => 'skip');
  }
  return names.map((name, column) => {
    const role = roleOf(name, hints);
    if (role === 'tags') return every(column, /^[^,;]*$/) ? role : 'tagList';
    if (hints.columns) return role;

    const isNumbering =
      column === 0 &&
      (names.length > 2 || !name) &&
      ROW_NUMBER.test(normalizeName(name)) &&
      !isFieldName(name, hints) &&
      every(column, /^\d*\.?$/);
    if (isNumbering) return 'skip';
    if (name.trim() || isEmpty(column)) return role;
    const { cells = [] } = data.find((record) => record.cells[column]?.trim()) ?? {};
    throw invalid(
      `Column ${column + 1} has text, but no name in the header. ${describeColumns({ cells, names })}`,
      COLUMNS_HINT,
    );
  });
}

/** Refuses a file with a single column, unless the caller asked for one. */
export function refuseOneColumn(
  { rows, detected }: ParsedFile,
  remedy: string,
  hints: ParseOptions,
): void {
  if (hints.columns || detected.header || hints.fieldNames.length === 1) return;
  const [first] = rows;
  if (!first || !rows.every(({ fields }) => isOnlyFront(fields.map(({ text }) => text)))) return;
  const sample = JSON.stringify(first.fields[0]?.text.slice(0, 80));
  throw invalid(
    `There is one column, so each line would be a card with no back. Line ${first.line} is ${sample}.`,
    `${remedy} If one field is all there is, name it in columns.`,
  );
}

function isOnlyFront(cells: string[]): boolean {
  return cells.length === 1 && !hasCloze(cells[0] ?? '');
}
