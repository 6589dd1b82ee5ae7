import { CsvError, parse } from 'csv-parse/sync';
import { invalid } from '@/core/failure';
import { groupBy } from '@/core/lists';
import { MAX_ROWS, type Problem, tooManyRows } from './parsed';

export interface Cells {
  line: number;
  cells: string[];
}

const SEPARATORS = new Map(
  Object.entries({ tab: '\t', semicolon: ';', comma: ',', pipe: '|', colon: ':', space: ' ' }),
);
const GUESSED = ['\t', ';', ',', '|'];
const SAMPLE_LINES = 300;

export function separatorNamed(name: string): string {
  const separator = SEPARATORS.get(name.trim().toLowerCase()) ?? (name === '\\t' ? '\t' : name);
  if (/^[^\p{L}\d"\n]{1,5}$/u.test(separator)) return separator;
  throw invalid(
    `"${name}" is not a separator.`,
    `Give its signs, as in " - ", or: ${[...SEPARATORS.keys()].join(', ')}.`,
  );
}

export function nameOfSeparator(separator: string): string {
  return [...SEPARATORS].find(([, sign]) => sign === separator)?.[0] ?? separator;
}

/**
 * Splits lines into cells. A stray quote would swallow the rows after it, so a record that is not
 * well-formed is read again as that one line, and the rest goes on from the next.
 */
export function recordsOf(
  text: string,
  delimiter: string,
  firstLine = 1,
): { records: Cells[]; problems: Problem[] } {
  // Spaces around a quoted cell are common in files that are typed.
  const trim = !/\s/.test(delimiter);
  const records: Cells[] = [];
  const problems: Problem[] = [];
  const bytes = Buffer.from(text);
  let [at, line] = [0, firstLine];
  const add = (cells: string[]): void => {
    const [record, last] = [{ line, cells }, records.at(-1)];
    // A spreadsheet can save a million empty rows, and one says as much.
    if (!last || !isBlankRow(record) || !isBlankRow(last)) records.push(record);
    // This leaves room for empty rows, and stops before a huge file fills the memory.
    if (records.length > 3 * MAX_ROWS) throw tooManyRows();
    line += cells.join('').split('\n').length;
  };
  const nextLine = (): { row: string; end: number } => {
    const end = bytes.indexOf('\n', at) + 1 || bytes.length + 1;
    return { row: bytes.toString('utf8', at, end - 1), end };
  };

  while (at < bytes.length) {
    // The parser is slow to start again, and it would stop at every `<img src="…">`.
    const plain = nextLine();
    const cells = plain.row.split(delimiter);
    if (!cells.some((cell) => cell.trimStart().startsWith('"'))) {
      add(trim ? cells.map((cell) => cell.trim()) : cells);
      at = plain.end;
      continue;
    }
    const start = at;
    try {
      parse(bytes.subarray(start), {
        delimiter,
        trim,
        relax_column_count: true,
        record_delimiter: '\n',
        on_record: (record: string[], info) => {
          add(record);
          at = start + info.bytes;
          return null;
        },
      });
      break;
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      const { row, end } = nextLine();
      const loose = looseCells(row, delimiter);
      if (loose) add(loose);
      else problems.push({ line: line++, reason: 'A quote is opened here and not closed.' });
      at = end;
    }
  }
  return { records, problems };
}

function looseCells(line: string, delimiter: string): string[] | undefined {
  try {
    return parse(line, { delimiter, relax_quotes: true })[0];
  } catch {
    return undefined;
  }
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

/** Nothing if the lines are not split at all. */
export function guessSeparator(
  text: string,
  isHeader: (cells: string[]) => boolean,
): string | undefined {
  const sample = text.split('\n', SAMPLE_LINES).join('\n');
  const fits = GUESSED.flatMap((separator) => {
    const { records } = recordsOf(sample, separator);
    const { width, share } = usualWidth(records);
    const rows = records.filter((record) => !isBlankRow(record));
    const split = rows.filter(({ cells }) => cells.length > 1).length / rows.length;
    // A cell with quotes left at its edge, or half a cloze, shows that the row was cut in the wrong place.
    const torn = rows.filter(({ cells }) => cells.some(isTorn)).length / rows.length;
    const hasHeader = rows.slice(0, 10).some(({ cells }) => cells.length > 1 && isHeader(cells));
    const score = (share + split) / 2 - torn + Number(hasHeader);
    return width > 1 && (split - torn >= 0.5 || hasHeader) ? { separator, score } : [];
  }).sort((a, b) => b.score - a.score);
  if (fits.some(({ separator }) => separator === '\t')) return '\t';

  const best = fits
    .filter(({ score }) => score > (fits[0]?.score ?? 0) - 0.05)
    .map(({ separator }) => separator);
  // In prose a sign is followed by a space, and in a number a comma lies between digits.
  const tight = best.filter((sign) => new RegExp(`[${sign}](?! )(?!(?<=\\d,)\\d)`).test(sample));
  const [chosen, rival] = tight.length > 0 ? tight : best;
  if (rival === undefined) return chosen;
  const names = [chosen ?? '', rival].map(nameOfSeparator);
  throw invalid(
    `The rows can be split at a ${names[0]} or at a ${names[1]}.`,
    `Pass separator: "${names.join('" or "')}".`,
  );
}

function isTorn(cell: string): boolean {
  const hasOddQuotes = cell.split('"').length % 2 === 0;
  return (
    (hasOddQuotes && /^\s*"|"\s*$/.test(cell)) ||
    /"[,;|\t]"/.test(cell) ||
    /\{\{c\d+::(?![^]*\}\})|&\w{2,6}$/.test(cell)
  );
}
