import { parseCsv } from './csv';
import { parseJson } from './json';
import { parseMarkdown } from './markdown';
import { type Hints, MAX_ROWS, type Parsed, tooManyRows } from './parsed';

export { decodeText } from './decode';

const PARSERS = { csv: parseCsv, markdown: parseMarkdown, json: parseJson };
export type TextType = keyof typeof PARSERS;

export function parseNotes(source: string, type: TextType | undefined, hints: Hints): Parsed {
  // A DOS program ends a file with Ctrl-Z.
  // eslint-disable-next-line no-control-regex
  const text = source.replace(/^\ufeff+|\x1a$/g, '').replace(/\r*\n|\r/g, '\n');
  const chosen = type ?? guessType(text);
  const parsed = PARSERS[chosen](text, hints);
  if (parsed.rows.length > MAX_ROWS) throw tooManyRows();
  return { ...parsed, detected: { type: chosen, ...parsed.detected } };
}

function guessType(text: string): TextType {
  const start = text.slice(0, 20_000);
  if (/^\s*(\[\s*[[{"]|\{\s*")/.test(start) && !/^\s*\[sound:/.test(start)) return 'json';
  if (/^#(separator|html):/im.test(start)) return 'csv';
  const lines = start.split('\n').filter((line) => line.trim() && !line.startsWith('#'));
  const count = (sign: string): number => lines.filter((line) => line.trim().includes(sign)).length;
  // A table's cells can hold Markdown's signs, as in the type `f :: Int`.
  const pairs = count(' :: ');
  const isSplitAt = (sign: string): boolean => count(sign) >= 0.8 * lines.length;
  if (isSplitAt('\t') && !/^(q|question):\t/im.test(start)) return 'csv';
  const hasPairs = pairs > 0 && ![',', ';'].some((sign) => isSplitAt(sign) && count(sign) > pairs);
  const isMarked = /^\W{0,5}(a|answer|back)\W{0,2}:|^\|? *:?-{3,}:? *\||^#{2,6} /im.test(start);
  const isClozeList =
    lines.every((line) => line.includes('{{c')) &&
    !lines.some((line) => /\t|^"|\}\}\.?[;,|]\S/.test(line));
  const hasHeadings = (start.match(/^# /gm) ?? []).length > 1 && !start.includes('\t');
  return isMarked || hasPairs || isClozeList || hasHeadings ? 'markdown' : 'csv';
}
