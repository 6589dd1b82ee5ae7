import { type Failure, invalid } from '@/core/failure';

export const MAX_ROWS = 100_000;
export const MAX_COLUMNS = 1000;
export const MAX_CELLS = 5_000_000;
/** A spreadsheet can save all of its 1,048,576 rows, though most are empty. */
const MAX_LINES = 1_100_000;

export function tooMany(limit: number, things: string): Failure {
  return invalid(`One import takes at most ${limit} ${things}.`, 'Split the file.');
}

/** It stops counting at the limit, and copies nothing. */
export function occursMoreThan(limit: number, sign: string, source: string | Buffer): boolean {
  if (source.length <= limit) return false;
  let at = -1;
  for (let count = 0; count <= limit; count++) {
    // A buffer finds a byte much faster than a text.
    at =
      typeof source === 'string'
        ? source.indexOf(sign, at + 1)
        : source.indexOf(sign.charCodeAt(0), at + 1);
    if (at < 0) return false;
  }
  return true;
}

/** It works on bytes too, so that a huge file is refused before it is decoded. */
export function checkLineCount(source: string | Buffer): void {
  if (['\n', '\r'].some((lineEnd) => occursMoreThan(MAX_LINES, lineEnd, source)))
    throw tooMany(MAX_ROWS, `rows, on at most ${MAX_LINES} lines`);
}
