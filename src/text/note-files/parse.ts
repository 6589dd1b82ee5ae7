import { invalid } from '@/core/failure';
import { hasCloze } from '../cloze';
import { readAnkiHeaders } from './anki-headers';
import { unwrapFence } from './code-fence';
import { sideOf } from './column-names';
import { parseCsv } from './csv';
import { parseJson } from './json';
import { checkLimit, checkLineCount } from './limits';
import { parseMarkdown } from './markdown';
import { parseLabel, parsePair } from './markdown-labels';
import type { ParseOptions, ParsedFile, TextType } from './parsed';

export { decodeText } from './decode';

const PARSERS = { csv: parseCsv, markdown: parseMarkdown, json: parseJson };

const DOCUMENT = /^\s*(?:\{\\rtf|(?:<!doctype html|<\?xml |<html|<table)[^<>]*>\s*(?:\n|<head))/i;
/** A table's rule, a heading, Obsidian's forms, a rule, or a list item that asks with its answer below. */
const MARKDOWN_SIGNS =
  /^\|? *:?-+:? *\|[ :|-]*$|^#{2,6} |^\?\??$|^#flashcards|^> ?\[!|^---\n|^([-*]|\d+\.) .*\?\W*\n\s+\S/m;
const SAMPLE_LENGTH = 20_000;
/** The share of a table's lines that contain its separator. */
const MIN_SHARE = 0.8;

export function parseNotes(
  source: string,
  type: TextType | undefined,
  hints: ParseOptions,
): ParsedFile {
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
  checkLimit('rows', parsed.rows.length + parsed.problems.length);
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
  const isSplitAt = (sign: RegExp): boolean => share((line) => sign.test(line.trim())) >= MIN_SHARE;
  if (isSplitAt(/\t/) && !/^(q|question):\t/im.test(start)) return 'csv';

  // A table's cells can hold Markdown's signs, as in the type `f :: Int` or the deck `A::B`.
  const pairs = share((line) => parsePair(line));
  const signs = share((line) => /[,;]/.test(line));
  const hasPairs = pairs > 0 && !(signs >= MIN_SHARE && signs > pairs);
  const hasTightPairs = share((line) => parsePair(line, true)) >= 0.5 && !isSplitAt(/[,;|]\S/);
  const labels = start.split('\n').flatMap((line) => parseLabel(line) ?? []);
  const hasAnswers = labels.some(({ word, hasColon }) => hasColon && sideOf(word) === 1);
  const hasHeadings = (start.match(/^# /gm) ?? []).length > 1 && !start.includes('\t');
  const isTable = isSplitAt(/[,;](\S|$)/) || /^"|[,;]"/m.test(start);
  const isMarked = hasAnswers || hasHeadings || MARKDOWN_SIGNS.test(start);
  const isClozeText = lines.some(hasCloze) && !lines.some((line) => /\t|\}\}\.?[;,|]\S/.test(line));
  const isMarkdown = (!isTable && (isMarked || isClozeText)) || isQuestions;
  return isMarkdown || hasPairs || hasTightPairs ? 'markdown' : 'csv';
}
