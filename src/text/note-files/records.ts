import { CsvError, type Options, parse } from 'csv-parse/sync';
import { groupBy } from '@/core/lists';
import { checkLimit, countUpTo, LIMITS, TOP_ROWS } from './limits';
import type { Problem } from './parsed';

/** One row of a table. */
export interface TableRow {
  line: number;
  cells: string[];
  /** Only a spreadsheet has these. By column: a cell's formatted text, and why it has no value. */
  html?: (string | undefined)[];
  errors?: (string | undefined)[];
  isBold?: boolean;
}

const LINE_FEED = 10;
/** Thrown to leave the parser in the middle of its text. */
const STOP = new Error('stop');

/**
 * Splits lines into cells. A stray quote would swallow the rows after it, so a record that is not
 * well-formed is read again as that one line, and the rest goes on from the next.
 * With `asAnki`, cells keep their spaces, and a line that begins with `#` is a comment.
 */
export function readRecords(
  text: string,
  delimiter: string,
  { firstLine = 1, asAnki = false } = {},
): { records: TableRow[]; problems: Problem[]; comments: number[] } {
  checkLimit('cells', countUpTo(LIMITS.cells, delimiter, text));
  // Spaces around a quoted cell are common in files that are typed.
  const trim = !asAnki && !/\s/.test(delimiter);
  const records: TableRow[] = [];
  const problems: Problem[] = [];
  const comments: number[] = [];
  const bytes = Buffer.from(text);
  let [at, line, filled, wasBlank] = [0, firstLine, 0, false];

  const add = (cells: string[], lineCount = 1): void => {
    if (cells.length > LIMITS.columns) {
      checkLimit('columns', cells.findLastIndex(Boolean) + 1);
      cells.length = LIMITS.columns;
    }
    const record = { line, cells };
    const isBlank = isBlankRow(record);
    // A spreadsheet can save a million empty rows, so only the first of a run is kept.
    if (!isBlank || !wasBlank) records.push(record);
    if (!isBlank) checkLimit('rows', ++filled - TOP_ROWS);
    wasBlank = isBlank;
    line += lineCount;
  };
  const isAtComment = (): boolean => asAnki && bytes[at] === '#'.charCodeAt(0);
  /** Adds well-formed records, or one that is not. Returns the error that stopped it. */
  const addParsed = (options: Options, end?: number): CsvError | undefined => {
    const start = at;
    const on_record: Options['on_record'] = (record, info) => {
      add(record, record.join('').split('\n').length);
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

  while (at < bytes.length) {
    const start = at;
    const end = bytes.indexOf(LINE_FEED, at) + 1 || bytes.length + 1;
    const source = bytes.toString('utf8', at, end - 1);
    const cells = source.split(delimiter);
    if (isAtComment()) {
      comments.push(line++);
    } else if (!source.includes('"') || !cells.some((cell) => cell.trimStart().startsWith('"'))) {
      // The parser is slow to start again, and it would stop at every `<img src="…">`.
      add(trim ? cells.map((cell) => cell.trim()) : cells);
    } else {
      const error = addParsed({ trim });
      if (at > start) continue;
      const lenient = asAnki && splitLikeAnki(source, delimiter);
      // A quote in the middle of a cell is harmless, so that record may still span lines.
      const limit = error?.code === 'INVALID_OPENING_QUOTE' ? undefined : end;
      if (lenient) add(lenient);
      else addParsed({ relax_quotes: true }, limit);
      if (at > start) continue;
      if (!lenient)
        problems.push({ line: line++, reason: 'A quote is opened here and not closed.' });
    }
    at = end;
  }
  return { records, problems, comments };
}

/** Anki reads `"a"b` as `ab`, which the parser has no option for. `undefined` if a quote stays open. */
function splitLikeAnki(line: string, delimiter: string): string[] | undefined {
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

export const isFilled = (cell: string): boolean => cell.trim() !== '';
export const isBlankRow = ({ cells }: TableRow): boolean => !cells.some(isFilled);

/** The most common number of cells, and its share of the rows. A title's single cell counts last. */
export function usualWidth(records: readonly TableRow[]): { width: number; share: number } {
  const rows = records.filter((record) => !isBlankRow(record));
  const [width = 1, alike = []] =
    [...groupBy(rows, ({ cells }) => cells.length)].sort(
      ([a, ofA], [b, ofB]) => Number(b > 1) - Number(a > 1) || ofB.length - ofA.length || b - a,
    )[0] ?? [];
  return { width, share: alike.length / Math.max(rows.length, 1) };
}
