import { invalid } from '@/core/failure';
import { hasUnclosedDeletion } from '../cloze';
import { isHeader } from './header';
import { type ParseOptions, MARKDOWN_FORMS } from './parsed';
import { isBlankRow, readRecords, usualWidth } from './records';

const SEPARATORS = new Map(
  Object.entries({ tab: '\t', semicolon: ';', comma: ',', pipe: '|', colon: ':', space: ' ' }),
);
const GUESSED = ['\t', ';', ',', '|'];
/** People type these between a word and its meaning. They also occur in prose, so the caller must name them. */
const HAND_TYPED = [' - ', ' – ', ' — ', ' = ', ' -> ', ' → ', ': '];
const THOUSANDS = /\b[1-9]\d{0,2}(?:,\d{3}){1,6}(?= )/g;
const SAMPLE_LINES = 300;
const SAMPLE_CHARACTERS = 200_000;

const firstLines = (text: string): string[] =>
  text.replace(/^\n+/, '').slice(0, SAMPLE_CHARACTERS).split('\n', SAMPLE_LINES);

export function parseSeparator(name: string): string {
  const separator = SEPARATORS.get(name.trim().toLowerCase()) ?? (name === '\\t' ? '\t' : name);
  if (/^[^\p{L}\d"\n]{1,5}$/u.test(separator)) return separator;
  throw invalid(
    `"${name}" is not a separator.`,
    `Give its signs, as in " - ", or: ${[...SEPARATORS.keys()].join(', ')}.`,
  );
}

export function separatorName(separator: string): string {
  return [...SEPARATORS].find(([, sign]) => sign === separator)?.[0] ?? separator;
}

/** A spreadsheet saves a file with its own separator, and leaves the `#separator:` header as it was. */
export function checkSeparator(text: string, declared: string): void {
  const sample = firstLines(text).join('\n');
  const widthAt = (sign: string): ReturnType<typeof usualWidth> =>
    usualWidth(readRecords(sample, sign, { asAnki: true }).records);
  if (widthAt(declared).share > 0.99) return;
  const other = GUESSED.find((sign) => widthAt(sign).width > 1 && widthAt(sign).share > 0.99);
  if (other) throw ambiguityError([other, declared], sample.split('\n')[0]);
}

function ambiguityError(signs: string[], firstRow = ''): Error {
  const names = signs.map((sign) => `"${separatorName(sign)}"`).join(' or ');
  return invalid(
    `The rows can be split at ${names}. The first is ${JSON.stringify(firstRow.slice(0, 80))}.`,
    `Pass separator: ${names}.`,
  );
}

/** Returns `undefined` if no separator fits, and throws if two do. */
export function findSeparator(text: string, hints: ParseOptions): string | undefined {
  const lines = firstLines(text);
  const sample = lines.join('\n');
  const fits = GUESSED.filter((separator) => sample.includes(separator))
    .map((separator) => scoreSeparator(sample, separator, hints))
    .filter((fit) => fit !== undefined)
    .sort((a, b) => b.score - a.score);
  if (fits.some(({ separator }) => separator === '\t')) return '\t';

  const best = fits
    .filter(({ score }) => score > (fits[0]?.score ?? 0) - 0.05)
    .map(({ separator }) => separator);
  // In prose a sign is followed by a space, and in a number a comma lies between digits.
  const tight = best.filter((sign) => new RegExp(`[${sign}](?! )(?!(?<=\\d,)\\d)`).test(sample));
  const filled = lines.filter((line) => line.trim());
  const typed = HAND_TYPED.filter((sign) => filled.every((line) => line.includes(sign)));
  const isProse = (sign: string): boolean => {
    if (new RegExp(`[.?!"]\\s*[${sign}]`).test(sample) || fits[0]?.hasHeader) return false;
    // Below a title, these lack the sign, or have it only in a number such as 8,849.
    const unsplit = filled.filter(
      (line, at) => (at > 0 || line.endsWith('?')) && !line.replace(THOUSANDS, '').includes(sign),
    );
    return (
      filled.every((line) => /[.?!]\s*$/.test(line)) ||
      unsplit.length * 3 >= filled.length ||
      unsplit.filter((line) => line.endsWith('?')).length * 4 >= filled.length
    );
  };
  if (tight.length + typed.length === 0 && best[0] && best[0] !== '|' && isProse(best[0])) {
    throw invalid(
      `These lines read as sentences, not as rows. The first is ${JSON.stringify(filled[0]?.slice(0, 80))}.`,
      `If they are rows, pass separator: "${separatorName(best[0])}". Else: ${MARKDOWN_FORMS}`,
    );
  }
  const [chosen, rival] = tight.length > 0 ? tight : best.length > 0 ? [...best, ...typed] : [];
  if (chosen === undefined || rival === undefined) return chosen;
  throw ambiguityError([chosen, rival], filled[0]);
}

function scoreSeparator(
  sample: string,
  separator: string,
  hints: ParseOptions,
): { separator: string; score: number; hasHeader: boolean } | undefined {
  const rows = readRecords(sample, separator).records.filter((record) => !isBlankRow(record));
  const { width, share } = usualWidth(rows);
  const split = rows.filter(({ cells }) => cells.length > 1).length / rows.length;
  const badlySplit = rows.filter(({ cells }) => cells.some(isBadlySplit)).length / rows.length;
  const hasHeader = rows
    .slice(0, 10)
    .some(({ cells }) => cells.length > 1 && isHeader(cells, hints));
  const score = (share + split) / 2 - badlySplit + Number(hasHeader);
  if (width > 1 && (split - badlySplit >= 0.5 || hasHeader)) return { separator, score, hasHeader };
}

/** Quotes left at a cell's edge, or half a cloze, show that the row was cut in the wrong place. */
function isBadlySplit(cell: string): boolean {
  const hasOddQuotes = cell.split('"').length % 2 === 0;
  return (
    (hasOddQuotes && /^\s*"|"\s*$/.test(cell)) ||
    /"[,;|\t]"/.test(cell) ||
    /&\w{2,6}$/.test(cell) ||
    hasUnclosedDeletion(cell)
  );
}
