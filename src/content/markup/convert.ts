import { DomUtils, parseDocument } from 'htmlparser2';
import MarkdownIt from 'markdown-it';
import { invalid } from '@/core/failure';
import { withinTime } from '@/core/time-limit';
import { unstorableCharacter } from '../fields';
import { escapeAll, escapeBare } from './html';
import { type Conversion, Shield } from './shield';

export type { Conversion } from './shield';

const MAX_PASSES = 4;
const LONG_TEXT = 10_000;
const TIME_LIMIT_MS = 2000;
const INNERMOST_CLOZE = /(\{\{c\d[\d,]*::)((?:(?!\{\{c\d[\d,]*::)[^])*?)\}\}/g;
const LIST_ITEM = /^ {0,3}([-*+]|\d{1,3}[.)]) +\S/;

/** Not in `x**2 + y**2`. The second form is for an ending, as in `habl**o**`. */
const BOLD =
  /(?<![*A-Za-z\d)\]])\*\*(?![\s*/])([^\n]+?)(?<![\s*/(])\*\*(?![*\d])|(?<=[A-Za-z]{2})\*\*(\p{L}+)\*\*(?![*\p{L}\d])/gu;

const full = new MarkdownIt({ breaks: true });
// A link may hold a shielded piece, which encoding would destroy.
full.normalizeLink = (url) => url;

const lists = new MarkdownIt('zero').enable('list');

type Render = (text: string, shield: Shield, converted: Set<Conversion>) => string;

export function fromText(text: string, converted: Set<Conversion>): string {
  const html = escapeAll(text);
  if (html !== text) converted.add('escaping');
  return withBreaks(html, converted).replace(/(?<=^|<br>| ) +/g, (spaces) =>
    '&nbsp;'.repeat(spaces.length),
  );
}

export function fromMarkdown(text: string, converted: Set<Conversion>): string {
  return convert(text, converted, renderMarkdown);
}

/** Converts only what cannot mean anything else. It goes on until nothing changes, so twice equals once. */
export function fromAnything(text: string, converted: Set<Conversion>): string {
  let html = text;
  for (let pass = 0; pass < MAX_PASSES && /[`$*<>&\n\\]/.test(html); pass++) {
    const before = html;
    html = convert(html, converted, renderPlainSigns);
    if (html === before) break;
  }
  return html;
}

/** Each sign that is never closed costs a scan of the rest, which adds up only in a long text. */
function convert(source: string, converted: Set<Conversion>, render: Render): string {
  const work = (): string => convertByCloze(source, converted, render);
  const html = source.length < LONG_TEXT ? work() : withinTime(TIME_LIMIT_MS, work);
  if (html !== undefined) return html;
  throw invalid(
    'Converting the markup of a field was stopped after the limit of 2 seconds.',
    'Pass format: "html" or "text".',
  );
}

/** Each cloze is converted by itself, so that no markup reaches across its edge. */
function convertByCloze(source: string, converted: Set<Conversion>, render: Render): string {
  const shield = new Shield(converted);
  let text = shield.cover(source.replaceAll('\r\n', '\n'));
  for (let before = ''; before !== text;) {
    before = text;
    text = text.replace(INNERMOST_CLOZE, (_, start: string, content: string) => {
      const inner = render === renderMarkdown && !content.includes('\n') ? renderLine : render;
      return shield.hold(`${start}${shield.uncover(inner(content, shield, converted), true)}}}`);
    });
  }
  return shield.uncover(render(text, shield, converted));
}

function renderMarkdown(text: string, shield: Shield, converted: Set<Conversion>): string {
  const tokens = full.parse(text, {});
  // One paragraph needs no wrapper, and nor does one that is a block already.
  for (const [index, token] of tokens.entries()) {
    if (token.type !== 'inline' || tokens[index - 1]?.type !== 'paragraph_open') continue;
    const hasBlock = shield.kindsIn(token.content).has('block');
    if (tokens.length === 3 || hasBlock || shield.isPreformatted(token.content)) {
      for (const edge of [tokens[index - 1], tokens[index + 1]]) if (edge) edge.hidden = true;
    }
    for (const child of (hasBlock && token.children) || []) {
      if (child.type === 'softbreak') Object.assign(child, { type: 'text', content: ' ' });
    }
  }
  return tidy(full.renderer.render(tokens, full.options, {}), text, converted);
}

function renderLine(text: string, _: Shield, converted: Set<Conversion>): string {
  return tidy(full.renderInline(text), text, converted);
}

function tidy(rendered: string, source: string, converted: Set<Conversion>): string {
  const html = rendered
    .replace(/(<pre><code>[^]*?<\/code>)|(?<=>)\n|\n(?=<)|\n$/g, '$1')
    .replace(/(<[^>]*>)|&quot;/g, (_, tag?: string) => tag ?? '"');
  if (html !== source) converted.add('markdown');
  return html;
}

function renderPlainSigns(text: string, shield: Shield, converted: Set<Conversion>): string {
  const inline = (source: string): string => {
    const escaped = escapeBare(source);
    const bold = escaped.replace(BOLD, (whole, phrase?: string, ending?: string) =>
      shield.kindsIn(whole).has('block') ? whole : `<b>${phrase ?? ending}</b>`,
    );
    if (escaped !== source) converted.add('escaping');
    if (bold !== escaped) converted.add('bold');
    return bold;
  };
  // Where the field lays itself out in HTML, the ends of its lines mean nothing.
  if (shield.has('block')) return inline(text);

  const runs = lineRuns(text).map(({ isList, lines }) => {
    if (isList) return renderList(lines.join('\n'), inline, converted);
    const prose = inline(lines.join('\n'));
    return shield.has('tag') || shield.has('codeElement')
      ? prose
      : withBreaks(shield.closeUpBlocks(prose), converted);
  });
  return runs.join('');
}

function renderList(
  source: string,
  inline: (text: string) => string,
  converted: Set<Conversion>,
): string {
  converted.add('lists');
  const parts = lists
    .parse(source, {})
    .map(({ type, tag, nesting, content, attrs }, index, tokens) => {
      if (type === 'inline') return inline(content).replaceAll('\n', '<br>');
      if (tag === 'p') return tokens[index - 1]?.type === 'paragraph_close' ? '<br>' : '';
      const start = attrs?.[0] ? ` start="${attrs[0][1]}"` : '';
      return nesting > 0 ? `<${tag}${start}>` : `</${tag}>`;
    });
  return parts.join('');
}

/** A list is two items or more, with what is indented under them. The blank lines around it go. */
function lineRuns(text: string): { isList: boolean; lines: string[] }[] {
  const lines = text.split('\n');
  const runs: { isList: boolean; lines: string[] }[] = [];
  for (let at = 0; at < lines.length;) {
    let end = at;
    const goesOn = (line = ''): boolean =>
      LIST_ITEM.test(line) || (end > at && /^\s+\S/.test(line));
    while (goesOn(lines[end]) || (end > at && lines[end]?.trim() === '' && goesOn(lines[end + 1])))
      end++;
    const isList =
      lines.slice(at, end).filter((line) => LIST_ITEM.test(line.trimStart())).length > 1;
    const taken = lines.slice(at, (at = isList ? end : Math.max(end, at + 1)));
    const last = runs.at(-1);
    if (isList && last?.lines.at(-1)?.trim() === '') last.lines.pop();
    if (!isList && last?.isList && taken[0]?.trim() === '') continue;
    if (!isList && last && !last.isList) last.lines.push(...taken);
    else runs.push({ isList, lines: taken });
  }
  return runs;
}

function withBreaks(text: string, converted: Set<Conversion>): string {
  if (text.includes('\n')) converted.add('line breaks');
  return text.replace(/\r?\n/g, '<br>');
}

/** The source of each picture in a piece of Markdown. */
export function picturesIn(text: string): string[] {
  if (!/!\[|<img/i.test(text) || unstorableCharacter(text)) return [];
  const { children } = parseDocument(fromMarkdown(text, new Set()));
  return DomUtils.getElementsByTagName('img', children).flatMap(({ attribs }) => attribs.src ?? []);
}
