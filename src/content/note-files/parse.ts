import { invalid } from '@/core/failure';
import { hasCloze } from '../cloze';
import { readAnkiHeaders } from './anki-headers';
import { unwrapFence } from './code-fence';
import { sideOf } from './column-names';
import { parseCsv } from './csv';
import { parseJson } from './json';
import { checkLineCount, MAX_ROWS, tooMany } from './limits';
import { parseMarkdown } from './markdown';
import { labelOf, pairOf } from './markdown-labels';
import type { Hints, Parsed } from './parsed';

export { decodeText } from './decode';

const PARSERS = { csv: parseCsv, markdown: parseMarkdown, json: parseJson };
export type TextType = keyof typeof PARSERS;

const DOCUMENT = /^\s*(?:\{\\rtf|(?:<!doctype html|<\?xml |<html|<table)[^<>]*>\s*(?:\n|<head))/i;
const SAMPLE_LENGTH = 20_000;
/** The share of lines that a table's separator is on. */
const MOST = 0.8;

export function parseNotes(source: string, type: TextType | undefined, hints: Hints): Parsed {
  checkLineCount(source);
  // A DOS program ends a file with Ctrl-Z.
  // eslint-disable-next-line no-control-regex
  const whole = source.replace(/^\ufeff+|\x1a$/g, '').replace(/\r\r?\n|\r/g, '\n');
  if (type !== 'markdown' && !hints.separator && DOCUMENT.test(whole))
    throw invalid('This is an HTML, XML or RTF document.', 'Save it as plain text, or as CSV.');
  const mayBeFenced = /^ {0,3}(```|~~~)/m.test(whole.slice(0, 2000));
  const fenced = mayBeFenced && !readAnkiHeaders(whole) ? unwrapFence(whole) : undefined;
  const text = fenced?.text ?? whole;
  // A reply that was saved as Markdown can hold any type in its fence.
  const stated = fenced && type === 'markdown' ? undefined : type;
  const chosen = stated ?? fenced?.type ?? guessType(text);

  const parsed = PARSERS[chosen](text, hints);
  if (parsed.rows.length + parsed.problems.length > MAX_ROWS) throw tooMany(MAX_ROWS, 'rows');
  return {
    ...parsed,
    unusedLines: [...(fenced?.unusedLines ?? []), ...parsed.unusedLines],
    detected: { type: chosen, ...parsed.detected },
  };
}

function guessType(text: string): TextType {
  const start = text.slice(0, SAMPLE_LENGTH);
  if (/^\s*(\[\s*[[{"]|\{\s*")/.test(start) && !/^\s*\[\[\p{L}/u.test(start)) return 'json';
  const headers = readAnkiHeaders(start)?.values;
  const isQuestions = /^\W{0,5}(q|question|front) ?\d*\W{0,2}:/im.test(start);
  const hasCards = isQuestions || start.includes(' :: ');
  if (headers && (headers.has('separator') || headers.has('html') || !hasCards)) return 'csv';

  const lines = start.split('\n').filter((line) => line.trim() && !line.startsWith('#'));
  const share = (test: (line: string) => unknown): number =>
    lines.filter(test).length / lines.length;
  const isSplitAt = (sign: RegExp): boolean => share((line) => sign.test(line.trim())) >= MOST;
  if (isSplitAt(/\t/) && !/^(q|question):\t/im.test(start)) return 'csv';

  // A table's cells can hold Markdown's signs, as in the type `f :: Int` or the deck `A::B`.
  const pairs = share((line) => pairOf(line));
  const signs = share((line) => /[,;]/.test(line));
  const hasPairs = pairs > 0 && !(signs >= MOST && signs > pairs);
  const hasTightPairs =
    share((line) => pairOf(line, { tight: true })) >= 0.5 && !isSplitAt(/[,;|]\S/);
  const labels = start.split('\n').flatMap((line) => labelOf(line) ?? []);
  const hasAnswers = labels.some(({ word, hasColon }) => hasColon && sideOf(word) === 1);
  const hasMarks = /^\|? *:?-+:? *\|[ :|-]*$|^#{2,6} |^\?\??$|^#flashcards|^> ?\[!|^---\n/m.test(
    start,
  );
  const hasHeadings = (start.match(/^# /gm) ?? []).length > 1 && !start.includes('\t');
  const isTable = isSplitAt(/[,;](\S|$)/) || /^"|[,;]"/m.test(start);
  const isMarked =
    hasAnswers || hasMarks || hasHeadings || /^([-*]|\d+\.) .*\?\W*\n\s+\S/m.test(start);
  const isClozeText = lines.some(hasCloze) && !lines.some((line) => /\t|\}\}\.?[;,|]\S/.test(line));
  const isMarkdown = (!isTable && (isMarked || isClozeText)) || isQuestions;
  return isMarkdown || hasPairs || hasTightPairs ? 'markdown' : 'csv';
}
