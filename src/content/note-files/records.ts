import { CsvError, type Options, parse } from 'csv-parse/sync';
import { groupBy } from '@/core/lists';
import { MAX_CELLS, MAX_COLUMNS, MAX_ROWS, occursMoreThan, tooMany } from './limits';
import type { Problem } from './parsed';

/** One row of a table. */
export interface Cells {
  line: number;
  cells: string[];
  /** Only a spreadsheet has these. By column: a cell's formatted text, and why it has no value. */
  html?: (string | undefined)[];
  errors?: (string | undefined)[];
  isBold?: boolean;
}

/** Leaves room for a title and a header above the largest table. */
export const MAX_RECORDS = MAX_ROWS + 20;

/** Thrown to leave the parser in the middle of its text. */
const STOP = new Error('stop');

/**
 * Splits lines into cells. A stray quote would swallow the rows after it, so a record that is not
 * well-formed is read again as that one line, and the rest goes on from the next.
 * With `asAnki`, cells keep their spaces, and a line that begins with `#` is a comment.
 */
export function recordsOf(
  text: string,
  delimiter: string,
  { firstLine = 1, asAnki = false } = {},
): { records: Cells[]; problems: Problem[]; comments: number[] } {
  if (occursMoreThan(MAX_CELLS, delimiter, text)) throw tooMany(MAX_CELLS, 'cells');
  // Spaces around a quoted cell are common in files that are typed.
  const trim = !asAnki && !/\s/.test(delimiter);
  const records: Cells[] = [];
  const problems: Problem[] = [];
  const comments: number[] = [];
  const bytes = Buffer.from(text);
  let [at, line, filled] = [0, firstLine, 0];

  const add = (cells: string[]): void => {
    const [record, last] = [{ line, cells }, records.at(-1)];
    const isBlank = isBlankRow(record);
    line += cells.join('').split('\n').length;
    if (cells.splice(MAX_COLUMNS).some(Boolean)) throw tooMany(MAX_COLUMNS, 'columns');
    // A spreadsheet can save a million empty rows, and one says as much.
    if (!isBlank || !last || !isBlankRow(last)) records.push(record);
    if (!isBlank && ++filled > MAX_RECORDS) throw tooMany(MAX_ROWS, 'rows');
  };
  const isAtComment = (): boolean => asAnki && bytes[at] === '#'.charCodeAt(0);
  /** Adds well-formed records, or one that is not. It gives the error that it stopped at. */
  const addParsed = (options: Options, end?: number): CsvError | undefined => {
    const start = at;
    const on_record: Options['on_record'] = (record, info) => {
      add(record);
      at = start + info.bytes;
      if (options.relax_quotes || isAtComment()) throw STOP;
      return null;
    };
    try {
      const layout = { delimiter, record_delimiter: '\n', relax_column_count: true };
      parse(bytes.subarray(start, end), { ...layout, ...options, on_record });
    } catch (error) {
      if (error instanceof CsvError) return error;
      if (error !== STOP) throw error;
    }
  };
  const endOfLine = (): number => bytes.indexOf('\n', at) + 1 || bytes.length + 1;

  while (at < bytes.length) {
    const [start, end] = [at, endOfLine()];
    const cells = bytes.toString('utf8', at, end - 1).split(delimiter);
    if (isAtComment()) {
      comments.push(line++);
      at = end;
    } else if (!cells.some((cell) => cell.trimStart().startsWith('"'))) {
      // The parser is slow to start again, and it would stop at every `<img src="…">`.
      add(trim ? cells.map((cell) => cell.trim()) : cells);
      at = end;
    } else {
      const error = addParsed({ trim });
      if (at > start) continue;
      const joined = asAnki && cellsAsAnki(cells.join(delimiter), delimiter);
      if (joined) {
        add(joined);
        at = end;
        continue;
      }
      // A quote in the middle of a cell is harmless, so that record may still span lines.
      addParsed({ relax_quotes: true }, error?.code === 'INVALID_OPENING_QUOTE' ? undefined : end);
      if (at > start) continue;
      problems.push({ line: line++, reason: 'A quote is opened here and not closed.' });
      at = end;
    }
  }
  return { records, problems, comments };
}

/** Anki reads `"a"b` as `ab`, which the parser has no option for. Nothing if a quote stays open. */
function cellsAsAnki(line: string, delimiter: string): string[] | undefined {
  const quoted = /"([^"]*(?:""[^"]*)*)"(?!")/y;
  const cells: string[] = [];
  for (let at = 0; at <= line.length;) {
    quoted.lastIndex = at;
    const [whole = '', inside = ''] = quoted.exec(line) ?? [];
    if (!whole && line[at] === '"') return undefined;
    const next = line.indexOf(delimiter, at + whole.length);
    const end = next < 0 ? line.length : next;
    cells.push(inside.replaceAll('""', '"') + line.slice(at + whole.length, end));
    at = end + delimiter.length;
  }
  return cells;
}

export const isBlankRow = ({ cells }: Cells): boolean => cells.every((cell) => cell.trim() === '');

/** The number of cells that most rows have. Of equals, the larger, since a title has one. */
export function usualWidth(records: readonly Cells[]): { width: number; share: number } {
  const rows = records.filter((record) => !isBlankRow(record));
  const [width = 1, alike = []] =
    [...groupBy(rows, ({ cells }) => cells.length)].sort(
      ([a, ofA], [b, ofB]) => Number(b > 1) - Number(a > 1) || ofB.length - ofA.length || b - a,
    )[0] ?? [];
  return { width, share: alike.length / Math.max(rows.length, 1) };
}
