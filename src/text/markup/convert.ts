/**
 * Turns what was typed into the HTML that Anki stores. No letter, digit or sign that the writer
 * meant to be seen is lost or changed, and lines and indentation stay. What could be plain text stays so.
 */
import { DomUtils, parseDocument } from 'htmlparser2';
import { clozeParts, type LiteralRange, signsInAnswers } from '../cloze';
import { unstorableCharacter } from '../fields';
import { convertBlocks } from './blocks';
import type { Context, Conversion } from './context';
import { asEntity, escapeAll } from '../html';
import { convertInline } from './inline';
import { keepLines } from './lines';
import { KEPT_TAG_START, Placeholders } from './placeholders';
import { literalRange, markAsAnswer, showAnswerSigns, spanToHtml } from './span-html';
import { spansIn } from './spans';

export type { Conversion } from './context';

/** A text without any of these has no markup, and nothing to escape. */
const SIGNS = new RegExp(String.raw`[\x60$*_~<>&\n\t\\${KEPT_TAG_START}]|\]\(|^ {2}|^ ?#`);
/** The signs with which prose could be taken for markup. */
const MARKUP_SIGNS = /[`$*_~]|\](?=\()|(?<!&)#/g;

export function fromText(text: string, converted: Set<Conversion>): string {
  const marked = markAsAnswer(text, signsInAnswers(text)).replaceAll('\r\n', '\n');
  const html = showAnswerSigns(escapeAll(marked));
  if (html !== marked) converted.add('escaping');
  if (text.includes('\n')) converted.add('line breaks');
  return html
    .replaceAll('\t', '    ')
    .replace(/(?<=^| ) /gm, '&nbsp;')
    .replaceAll('\n', '<br>');
}

export function fromMarkdown(text: string, converted: Set<Conversion>): string {
  return isPlain(text) ? text : convert(text, 'markdown', converted);
}

/** Converts only what is clearly markup. Converting the result again changes nothing. */
export function fromAnything(text: string, converted: Set<Conversion>): string {
  if (isPlain(text)) return text;
  let hasSignsLeft = false;
  const html = convert(text, 'auto', converted, (prose) => {
    hasSignsLeft ||= prose.search(MARKUP_SIGNS) >= 0;
    return prose;
  });
  if (!hasSignsLeft || html === text || convert(html, 'auto', new Set()) === html) return html;
  // Signs that were left as text, on two lines say, would pair up in the HTML.
  return convert(text, 'auto', converted, (prose) => prose.replace(MARKUP_SIGNS, asEntity));
}

function isPlain(text: string): boolean {
  return !SIGNS.test(text) && signsInAnswers(text).length === 0;
}

function convert(
  typed: string,
  format: Context['format'],
  converted: Set<Conversion>,
  escapeSigns = (prose: string): string => prose,
): string {
  const context = { format, converted, escapeSigns, placeholders: new Placeholders() };
  const text = replaceClozes(replaceSpans(typed.replaceAll('\r\n', '\n'), context), context);
  const lines = keepLines(convertBlocks(text, context), converted);
  // One space before a single line is no indentation.
  const html = text.includes('\n') ? lines.replace(/^ /, '&nbsp;') : lines;
  return showAnswerSigns(context.placeholders.restore(html));
}

/** Replaces code, maths and HTML with placeholders, and marks the `}` and `:` inside cloze answers. */
function replaceSpans(typed: string, context: Context): string {
  const spans = spansIn(typed, context.format === 'markdown');
  const ranges = spans.flatMap((span): LiteralRange | [] => literalRange(span, typed) ?? []);
  const places = signsInAnswers(typed, ranges);
  if (places.length > 0) context.converted.add('escaping');
  const marked = markAsAnswer(typed, places);

  let [text, at] = ['', 0];
  for (const span of spans) {
    const { html, kind } = spanToHtml(span, marked, context.converted);
    text += marked.slice(at, span.start) + context.placeholders.add(html, kind);
    at = span.end;
  }
  return text + marked.slice(at);
}

/** Each cloze is converted by itself, so that no markup reaches across its edge. */
function replaceClozes(text: string, context: Context): string {
  const { placeholders, converted } = context;
  const convertPart = (part: string): string => {
    const html = part.includes('\n') ? convertBlocks(part, context) : convertInline(part, context);
    return keepLines(html, converted);
  };
  const open: { html: string; outside: string }[] = [];
  let current = '';
  for (const { kind, text: part } of clozeParts(text)) {
    const cloze = open.at(-1);
    if (kind === 'open') {
      open.push({ html: part, outside: current });
      current = '';
    } else if (kind === 'text' || !cloze) {
      current += part;
    } else {
      const rest = kind === 'hint' ? `::${convertPart(part.slice(2))}` : part;
      cloze.html += convertPart(current) + rest;
      current = kind === 'close' ? cloze.outside + placeholders.add(cloze.html, 'content') : '';
      if (kind === 'close') open.pop();
    }
  }
  const unclosed = open.map(({ html, outside }) => outside + placeholders.add(html, 'content'));
  return unclosed.join('') + current;
}

/** The source of each picture in a piece of Markdown. */
export function picturesIn(text: string): string[] {
  if (!/!\[|<img/i.test(text) || unstorableCharacter(text)) return [];
  const { children } = parseDocument(fromMarkdown(text, new Set()));
  return DomUtils.getElementsByTagName('img', children).flatMap(({ attribs }) => attribs.src ?? []);
}
