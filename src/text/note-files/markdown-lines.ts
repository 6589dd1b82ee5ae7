import MarkdownIt from 'markdown-it';
import { type NonEmpty, splitBefore } from '../split';
import { checkLimit, LIMITS } from './limits';
import { isCardLine, type Label, parseLabel } from './markdown-labels';

/** Only blocks are parsed here. What is inside a field is converted later, with the field. */
const parser = new MarkdownIt();
parser.core.ruler.enableOnly(['block']);

/** What Obsidian appends to a line and does not show: the id of a linked block, or a plugin's review dates. */
const OBSIDIAN_MARK = / (?:\^[a-z\d]{6}|<!--SR:[^<>]*-->)\s*$/;

/** A line, with its place in the tree that Markdown makes of the file. */
export interface Line {
  number: number;
  text: string;
  /** Inside `code` nothing is a card. */
  kind?: 'code' | 'heading' | 'rule' | 'table' | 'comment';
  /** The same for all lines of a paragraph, list, quotation or other block at the top level. */
  block?: { type: string };
  /** It begins an item of such a list. */
  startsItem?: boolean;
  /** Its bullet or number is a part of its text. */
  keepsBullet?: boolean;
  heading?: { level: number; title: string };
  /** Set for a table row. */
  cells?: string[];
  label?: Label;
  /** Which side of a card its label begins. */
  side?: 0 | 1;
  /** It begins a block of code that is never closed, and that takes in lines which look like cards. */
  hidesCards?: boolean;
}

export type Lines = NonEmpty<Line>;

export function parseLines(source: string): Line[] {
  checkSize(source);
  const lines = source.split('\n').map((text, index): Line => ({ number: index + 1, text }));
  // Text from a web page has no-break spaces, which would hide the signs that begin a line.
  for (const line of source.includes('\u00a0') ? lines : [])
    line.text = line.text.replace(/^\P{L}+/u, (signs) => signs.replaceAll('\u00a0', ' '));

  const kinds = { fence: 'code', hr: 'rule', table_open: 'table' } as const;
  const tokens = parser.parse(lines.map(({ text }) => text).join('\n'), {});
  let row: string[] = [];
  tokens.forEach(({ type, map, level, markup, tag }, index) => {
    const content = tokens[index + 1]?.content ?? '';
    if (type === 'th_open' || type === 'td_open') row.push(content);
    const spanned = map && type !== 'inline' ? lines.slice(map[0], map[1]) : [];
    const [first] = spanned;
    if (!first) return;

    const block = { type: type.replace(/^(bullet|ordered)_|_open$/g, '') };
    if (level === 0) for (const line of spanned) line.block = block;
    if (type in kinds) for (const line of spanned) line.kind = kinds[type as keyof typeof kinds];
    if (type === 'fence' && level === 0 && !spanned.at(-1)?.text.trim().startsWith(markup))
      first.hidesCards = spanned.some(({ text }) => isCardLine(text));
    if (type === 'list_item_open' && level === 1) first.startsItem = true;
    if (type === 'tr_open') first.cells = row = [];
    if (type !== 'heading_open') return;
    // Dashes right under an answer separate two cards, although Markdown reads them as an underline.
    const isUnderlined = !markup.startsWith('#');
    if (isUnderlined) (spanned.at(-1) as Line).kind = 'rule';
    if (!isUnderlined || (spanned.length === 2 && !isCardLine(first.text))) {
      first.kind = 'heading';
      first.heading = { level: Number(tag.slice(1)), title: content };
    }
  });
  markComments(lines);
  for (const line of lines) if (!line.kind) line.text = line.text.replace(OBSIDIAN_MARK, '');
  markLiteralBullets(lines);
  // Obsidian_to_Anki puts each note between these.
  for (const line of /^START$/m.test(source) && /^END$/m.test(source) ? lines : [])
    if (!line.kind && /^(START|END)$/.test(line.text)) line.kind = 'rule';
  for (const line of lines)
    if (line.kind === undefined || line.kind === 'heading') line.label = parseLabel(line.text);
  return lines;
}

/** `+ charge` beside `- charge` are no bullets, and `3.`, `4.`, `6.` are no numbering. */
function markLiteralBullets(lines: Line[]): void {
  const signOf = ({ text }: Line): string => /^\s*([+-]|\d+)/.exec(text)?.[1] ?? '';
  const items = lines.filter(({ startsItem }) => startsItem);
  const lists = splitBefore(
    items,
    (line, list) => line.block !== list[0].block && line.number > (list.at(-1)?.number ?? 0) + 1,
  );
  for (const list of lists) {
    const signs = list.map(signOf);
    const skips = signs.some((sign, at) => Number(sign) - Number(signs[at - 1] || NaN) > 1);
    if (skips || (signs.includes('+') && signs.includes('-')))
      for (const line of list) line.keepsBullet = true;
  }
}

/** Comments of HTML and of Obsidian that fill their lines. A reader of the file does not see them. */
function markComments(lines: Line[]): void {
  let open: { at: number; end: string } | undefined;
  lines.forEach(({ kind, text }, at) => {
    const [, start = ''] = (!open && kind !== 'code' && /^\s*(<!--|%%)/.exec(text)) || [];
    if (start) open = { at, end: start === '%%' ? start : '-->' };
    const rest = text.trim().slice(start.length);
    if (!open || !rest.includes(open.end)) return;
    if (rest.indexOf(open.end) === rest.length - open.end.length)
      for (const line of lines.slice(open.at, at + 1)) line.kind = 'comment';
    open = undefined;
  });
}

/** The tree takes many times the text's memory, so the lines that would each be a card are counted first. */
function checkSize(source: string): void {
  const count = (pattern: RegExp): number => {
    let found = 0;
    while (found <= LIMITS['lines of Markdown'] && pattern.test(source)) found++;
    return found;
  };
  const cardLines = [/^\W{0,6}(q|question|front) ?\d*\W{0,2}:/gim, /^.*::/gm, /^\|/gm, /^#+ /gm];
  for (const pattern of cardLines) checkLimit('rows', count(pattern) - 100);
  checkLimit('lines of Markdown', count(/^./gm));
}

export const isBlank = (line: Line | undefined): boolean => !line?.text.trim();

/** A list item's own text. */
export function withoutBullet(text: string): string {
  return text.replace(/^\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ x]\]\s+)?/, '').trim();
}

/** A line's text for a card: without its bullet, unless that is content. */
export function cardText({ text, keepsBullet }: Line): string {
  return keepsBullet ? text.trim() : withoutBullet(text);
}

/** The lines as one field, without the indentation that they share. */
export function joinLines(lines: Line[]): string {
  const shown = lines.filter(({ kind }) => kind !== 'comment');
  const indent = shown.reduce(
    (least, { text }) => (text.trim() ? Math.min(least, text.search(/\S/)) : least),
    Infinity,
  );
  return shown
    .map(({ kind, text }) => (kind === 'code' ? text : text.trimEnd()).slice(indent))
    .join('\n')
    .trim();
}

const BLOCK_SIGN = /^\\?(?=(?:>|#{1,6}) )/;

/** Escapes the `#` of `# of legs` and the `>` of `> 5`, which begin no block in a cell or a heading. */
export function escapeStart(text: string): string {
  return text.includes('\n') ? text : text.replace(BLOCK_SIGN, '\\');
}

/** Removes that escape, for a side that is not converted as Markdown. */
export function unescapeStart(text: string): string {
  return text.replace(BLOCK_SIGN, '');
}
