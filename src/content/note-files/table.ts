import { invalid } from '@/core/failure';
import { hasCloze } from '../cloze';
import { plainName } from './column-names';
import { COLUMNS_HINT, describeColumns, isFieldName, type Role, roleOf, rowOf } from './columns';
import { splitTop } from './header';
import type { Hints, Parsed } from './parsed';
import { type Cells, usualWidth } from './records';

const ROW_NUMBER = /^(|#|№|no\.?|nr\.?|n|id|index|card|card #|number)$/;

/** The notes of a plain table, whether it comes from a CSV file or a spreadsheet. */
export function parseTable(records: Cells[], hints: Hints): Parsed {
  const { title, header, data } = splitTop(records, hints);
  const roles = rolesOf(header, data, hints);
  const { width } = usualWidth(data);
  const names = hints.columns ?? header;
  const most = names?.length ?? width;
  const headerText = header?.join('\n');

  const titleText = title.flatMap(({ cells }) => cells.filter(Boolean)).join(' ');
  const parsed: Parsed = {
    rows: [],
    problems: [],
    unusedLines: title.map(({ line }) => line),
    detected: { header: header ?? false, title: titleText.slice(0, 100) || undefined },
  };
  for (const { line, cells, html, errors } of data) {
    if (header && cells.join('\n') === headerText) continue;
    const used = cells.findLastIndex((cell) => cell.trim()) + 1;
    const error = errors?.find((reason, column) => reason && roles[column] !== 'skip');
    if (width > 1 && cells.length === 1 && /^#\s/.test(cells[0] ?? '')) {
      parsed.unusedLines.push(line);
    } else if (error) {
      parsed.problems.push({ line, reason: error });
    } else if (used > most) {
      const columns = describeColumns({ cells: cells.slice(0, used), names: header });
      const remedy = 'Put a cell that holds the separator in quotes, or name each in columns.';
      parsed.problems.push({
        line,
        reason: `It has ${used} cells, and not ${most}. ${columns} ${remedy}`,
      });
    } else if (width > 1 && isFrontAlone(cells)) {
      parsed.problems.push({ line, reason: 'It has no separator.' });
    } else {
      const row = rowOf(line, cells, roles, header);
      if (html) for (const field of row.fields) field.text = html[field.index ?? 0] ?? field.text;
      parsed.rows.push(row);
    }
  }
  return parsed;
}

/** What each column holds, by `columns`, or else by the header and the cells under it. */
export function rolesOf(header: string[] | undefined, data: Cells[], hints: Hints): Role[] {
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
      ROW_NUMBER.test(plainName(name)) &&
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

/** Refuses a file of which each note would have one field, unless that is what the call asks for. */
export function requireBacks({ rows, detected }: Parsed, remedy: string, hints: Hints): void {
  if (hints.columns || detected.header || hints.fieldNames.length === 1) return;
  const [first] = rows;
  if (!first || !rows.every(({ fields }) => isFrontAlone(fields.map(({ text }) => text)))) return;
  const sample = JSON.stringify(first.fields[0]?.text.slice(0, 80));
  throw invalid(
    `There is one column, so each line would be a card with no back. Line ${first.line} is ${sample}.`,
    `${remedy} If one field is all there is, name it in columns.`,
  );
}

function isFrontAlone(cells: string[]): boolean {
  return cells.length === 1 && !hasCloze(cells[0] ?? '');
}
