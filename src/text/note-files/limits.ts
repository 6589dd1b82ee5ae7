import { type Failure, invalid } from '@/core/failure';

/** The most that one import takes. */
export const LIMITS = {
  rows: 100_000,
  columns: 1000,
  'different keys': 1000,
  cells: 5_000_000,
  values: 5_000_000,
  /** In a workbook, where one shared string can fill any number of cells. */
  characters: 50_000_000,
  'lines of Markdown': 500_000,
};
/** Room for a title and a header above the largest table. */
export const TOP_ROWS = 20;
/** A spreadsheet can save all of its 1,048,576 rows, though most are empty. */
const MAX_LINES = 1_100_000;

const tooMany = (limit: string): Failure =>
  invalid(`One import takes at most ${limit}.`, 'Split the file.');

export function checkLimit(things: keyof typeof LIMITS, count: number): void {
  if (count > LIMITS[things]) throw tooMany(`${LIMITS[things]} ${things}`);
}

/** Counts a sign until the count passes `limit`. A source that is too short for that counts as 0. */
export function countUpTo(limit: number, sign: string, source: string | Buffer): number {
  if (source.length <= limit) return 0;
  // A buffer finds a byte much faster than a text.
  const byte = sign.charCodeAt(0);
  const find = (from: number): number =>
    typeof source === 'string' ? source.indexOf(sign, from) : source.indexOf(byte, from);
  let count = 0;
  for (let at = find(0); at >= 0 && count <= limit; at = find(at + 1)) count++;
  return count;
}

/** Takes bytes too, so that a huge file is refused before it is decoded. */
export function checkLineCount(source: string | Buffer): void {
  if (['\n', '\r'].some((lineEnd) => countUpTo(MAX_LINES, lineEnd, source) > MAX_LINES))
    throw tooMany(`${LIMITS.rows} rows, on at most ${MAX_LINES} lines`);
}
