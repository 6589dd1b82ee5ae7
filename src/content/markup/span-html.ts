import type { Stretch } from '../cloze';
import type { Conversion } from './context';
import {
  asEntity,
  escapeAll,
  escapeBare,
  isBlock,
  isElement,
  isEndTag,
  meantAsHtml,
  nameOf,
  TAG,
} from './html';
import { KEPT_TAG, type Kind, thaw } from './placeholders';
import type { Span } from './spans';

/** Stand for a `}` or `:` that is part of a cloze's answer, until the text around it is converted. */
const [BRACE, COLON] = ['\x07', '\x08'];
const TAGS = new RegExp(`(${TAG.source}|${KEPT_TAG})`);
const KEPT_TAGS = new RegExp(KEPT_TAG, 'g');
/** Anki acts on these even in code. */
const ANKI_TAG = /\[(?=sound:|anki:|latex\]|\$\$?\])/g;

export function markAsAnswer(text: string, places: readonly number[]): string {
  let [marked, at] = ['', 0];
  for (const place of places) {
    marked += text.slice(at, place) + (text[place] === '}' ? BRACE : COLON);
    at = place + 1;
  }
  return marked + text.slice(at);
}

/** Writes the marked signs so that a reader sees them, and Anki's cloze parser does not. */
export function showAnswerSigns(html: string, write = asEntity): string {
  return html.replaceAll(BRACE, write('}')).replaceAll(COLON, write(':'));
}

export function stretchOf({ kind, start, end }: Span, text: string): Stretch | undefined {
  if (kind === 'dollars' || kind === 'typeset') return { kind: 'maths', start, end };
  const isCode =
    kind === 'fence' ||
    kind === 'code' ||
    (kind === 'element' && isCodeElement(text.slice(start, end)));
  return isCode ? { kind: 'code', start, end } : undefined;
}

function isCodeElement(html: string): boolean {
  return ['pre', 'code'].includes(nameOf(html));
}

export function spanToHtml(
  { kind, start, end, edge }: Span,
  text: string,
  converted: Set<Conversion>,
): { html: string; kind: Kind } {
  const source = text.slice(start, end);
  const content = source.slice(edge, source.length - edge);
  const noted = (conversion: Conversion, html: string): string => {
    if (html !== source) converted.add(conversion);
    return html;
  };
  switch (kind) {
    case 'fence':
      return { kind: 'madeBlock', html: noted('code', codeBlock(content)) };
    case 'code':
      return { kind: 'content', html: noted('code', codeSpan(content)) };
    case 'dollars': {
      const formula = escapeBare(asTex(content));
      const html = edge === 1 ? `\\(${formula}\\)` : `\\[${formula}\\]`;
      return { kind: 'content', html: noted('maths', inMaths(html)) };
    }
    case 'typeset':
      return { kind: 'content', html: noted('escaping', inMaths(escapeAroundTags(source))) };
    case 'element': {
      const html = isCodeElement(source) ? noted('escaping', codeElement(source, edge)) : source;
      return {
        kind: /^(?:pre|style|script)$/.test(nameOf(source)) ? 'typedBlock' : 'content',
        html,
      };
    }
    case 'escape':
      return { kind: 'content', html: noted('markdown', escapeAll(source.slice(1))) };
    case 'tag':
      return { kind: kindOfTag(source), html: source };
    case 'comment':
      return { kind: 'closeTag', html: source };
    case 'sound':
      return { kind: 'content', html: source };
  }
}

function kindOfTag(tag: string): Kind {
  const name = nameOf(tag);
  if (name === 'br') return 'lineBreak';
  if (name === 'img') return 'content';
  if (isBlock(tag)) return 'typedBlock';
  return isEndTag(tag) ? 'closeTag' : 'openTag';
}

/** In TeX a bare `%` hides the rest of its line. After a number it means per cent. */
function asTex(formula: string): string {
  const tex = formula.trim().replace(/(?<=\d ?)%/g, '\\%');
  const hasComment = /(?<!\\)%/.test(tex);
  return hasComment ? tex : tex.replace(/\s+/g, (gap) => (gap.includes('\n') ? ' ' : gap));
}

/** TeX passes over a space, and Anki's editor keeps it. */
function inMaths(html: string): string {
  return showAnswerSigns(html, (sign) => `${sign} `);
}

/** Anki's editor leaves line breaks in maths as tags, and code may be coloured with them. */
function escapeAroundTags(html: string): string {
  const parts = html.split(TAGS);
  const isHtml = meantAsHtml(parts.filter((_, index) => index % 2 === 1));
  return parts
    .map((part, index) => (index % 2 === 1 && isHtml[index >> 1] ? part : escapeBare(part)))
    .join('');
}

function codeElement(html: string, startTagLength: number): string {
  const end = html.lastIndexOf('/') - 1;
  const content = escapeAroundTags(html.slice(startTagLength, end));
  return html.slice(0, startTagLength) + content + html.slice(end);
}

function escapeCode(code: string): string {
  // The `<Report>` of a `Future<Report>` in a note is put in code to be seen.
  const text = code.replace(KEPT_TAGS, (tag) => (isElement(nameOf(tag)) ? tag : thaw(tag)));
  return escapeAll(text).replace(ANKI_TAG, asEntity);
}

function codeSpan(content: string): string {
  const code = escapeCode(content.replace(/^ (.+) $/, '$1'));
  return `<code>${code.replace(/(?<= ) /g, '&nbsp;')}</code>`;
}

function codeBlock(content: string): string {
  const lines = content.split('\n');
  // The first line is the language if it is one word, which attributes may follow. Otherwise, or alone, it is code.
  const isAll = lines.slice(1).every((line) => !line.trim());
  const info = isAll
    ? null
    : /^[ \t]*(?:([\w+#.-]+)(?: +\w+="[^"]*")*[ \t]*)?$/.exec(lines[0] ?? '');
  if (info) lines.shift();
  // In a list or a quotation, each line is indented as the closing fence is.
  const indent = /^[ \t>]*$/.test(lines.at(-1) ?? '') ? (lines.pop() ?? '') : '';
  const isIndented = lines.every((line) => line.startsWith(indent) || indent.startsWith(line));
  const code = lines.map((line) => (isIndented ? line.slice(indent.length) : line)).join('\n');
  const language = info?.[1] ? ` class="language-${info[1]}"` : '';
  // Anki centres a card's text.
  return `<pre style="text-align: left"><code${language}>${escapeCode(code)}</code></pre>`;
}
