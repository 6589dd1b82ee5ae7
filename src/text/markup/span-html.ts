import type { LiteralRange } from '../cloze';
import {
  asEntity,
  escapeAll,
  escapeBare,
  isBlock,
  isElement,
  isEndTag,
  nameOf,
  TAG,
} from '../html';
import type { Conversion } from './context';
import { meantAsHtml } from './intended-tags';
import { KEPT_TAG, type Kind, unprotect } from './placeholders';
import type { Span } from './spans';

/** These replace a `}` or `:` that is part of a cloze's answer, until the text around it is converted. */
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

export function literalRange({ kind, start, end }: Span, text: string): LiteralRange | undefined {
  if (kind === 'dollars' || kind === 'typeset') return { kind: 'maths', start, end };
  const isCode =
    kind === 'element'
      ? isCodeElement(text.slice(start, end))
      : kind === 'fence' || kind === 'code';
  return isCode ? { kind: 'code', start, end } : undefined;
}

function isCodeElement(html: string): boolean {
  return ['pre', 'code'].includes(nameOf(html));
}

type Finished = { html: string; kind: Kind };

export function spanToHtml(span: Span, text: string, converted: Set<Conversion>): Finished {
  const { kind, start, end, edge } = span;
  const source = text.slice(start, end);
  const content = source.slice(edge, source.length - edge);
  const result = (kind: Kind, conversion: Conversion, html: string): Finished => {
    if (html !== source) converted.add(conversion);
    return { kind, html };
  };
  switch (kind) {
    case 'fence':
      return result('madeBlock', 'code', codeBlock(content));
    case 'code':
      return result('content', 'code', codeSpan(content));
    case 'dollars': {
      const tex = escapeBare(cleanTex(content));
      return result('content', 'maths', spaceSigns(edge === 1 ? `\\(${tex}\\)` : `\\[${tex}\\]`));
    }
    case 'typeset':
      return result('content', 'escaping', spaceSigns(escapeAroundTags(source)));
    case 'element': {
      const ownsLine = /^(?:pre|style|script)$/.test(nameOf(source));
      const html = isCodeElement(source) ? codeElement(source, edge) : source;
      return result(ownsLine ? 'typedBlock' : 'content', 'escaping', html);
    }
    case 'escape':
      return result('content', 'markdown', escapeAll(source.slice(1)));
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
function cleanTex(formula: string): string {
  const tex = formula.trim().replace(/(?<=\d ?)%/g, '\\%');
  const hasComment = /(?<!\\)%/.test(tex);
  return hasComment ? tex : tex.replace(/\s+/g, (gap) => (gap.includes('\n') ? ' ' : gap));
}

/** In maths a space follows each marked sign. TeX ignores it, and Anki's editor keeps it. */
function spaceSigns(html: string): string {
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
  // A kept tag that is no HTML element, as in `Future<Report>`, is shown as text.
  const text = code.replace(KEPT_TAGS, (tag) => (isElement(nameOf(tag)) ? tag : unprotect(tag)));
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
