import MarkdownIt, { type StateBlock, type Token } from 'markdown-it';
import type { Context } from './context';
import { convertInline } from './inline';
import { MARKS } from './placeholders';

const MAX_NESTING = 20;
const TABLE =
  '<table border="1" cellpadding="4" style="border-collapse: collapse; margin: 0.5em auto">';
const BLOCK_SIGNS = /^[ \t]*(?:[-*+#>_|:]|\d+[.)])/m;

const parser = new MarkdownIt('zero', { maxNesting: MAX_NESTING });
parser.enable(['table', 'list', 'heading', 'blockquote', 'hr']);

/** Each line is a paragraph, so a list or quotation never takes in the line that follows it. */
parser.block.ruler.at('paragraph', (state, line) => {
  const token = state.push('line', '', 0);
  token.content = state.getLines(line, line + 1, state.blkIndent, false);
  token.map = [line, (state.line = line + 1)];
  return true;
});

/** Nor does a table, which asks the rules that can end a quotation where it ends. */
parser.block.ruler.push(
  'table_end',
  (state, line, _, isAsked) => isAsked && !lineOf(state, line).includes('|'),
  { alt: ['blockquote'] },
);

function lineOf({ src, bMarks, eMarks }: StateBlock, line: number): string {
  return src.slice(bMarks[line], eMarks[line]);
}

/** Converts the lists, tables, headings and quotations that are surely meant. Other lines stay lines. */
export function convertBlocks(text: string, context: Context): string {
  if (!BLOCK_SIGNS.test(text)) return convertInline(text, context);
  const tokens: Token[] = [];
  parser.block.parse(text, parser, {}, tokens);
  const lines = text.split('\n');
  const source: Source = {
    lines,
    isMarkdown: context.format === 'markdown',
    hasPlusLine: lines.some((line) => /^\s*\+ /.test(line)),
    hasMinusLine: lines.some((line) => /^\s*[-−–] /.test(line)),
    looksLikeCode: lines.some((line) => CODE_LINE.test(line)),
  };

  const parts: string[] = [];
  let at = 0;
  const keepLines = (end: number): void => {
    if (end > at) parts.push(convertInline(lines.slice(at, end).join('\n'), context));
  };
  for (const block of topLevel(tokens)) {
    const [first, last] = block[0]?.map ?? [0, 0];
    if (block[0]?.type === 'line' || !isMeant(block, source)) continue;
    keepLines(first);
    parts.push(render(block, context));
    at = last;
  }
  keepLines(lines.length);
  return parts.join('\n');
}

function topLevel(tokens: Token[]): Token[][] {
  const blocks: Token[][] = [];
  for (const token of tokens) {
    if (token.level === 0 && token.nesting >= 0) blocks.push([]);
    blocks.at(-1)?.push(token);
  }
  return blocks;
}

interface Source {
  lines: string[];
  isMarkdown: boolean;
  hasPlusLine: boolean;
  hasMinusLine: boolean;
  /** Code without a fence, in which `#` begins a comment. */
  looksLikeCode: boolean;
}

const CODE_LINE =
  /^\s*(?:[a-z_][\w.]*(?:\(| ?= ?\S)|(?:import|def|return|echo|sudo|git|npm|pip|cd|ls) |#[!a-z])|[;{]$/;

/** Whether a reader loses nothing that was typed if this block, and all in it, is converted. */
function isMeant(block: Token[], source: Source): boolean {
  const { lines, isMarkdown } = source;
  const [first, last] = block[0]?.map ?? [0, 0];
  // Where the lines are laid out in HTML, a sign at their start is text.
  if (lines.slice(first, last).some((line) => line.includes(MARKS.typedBlock))) return false;
  const itemCount = block.filter(({ type }) => type === 'list_item_open').length;

  return block.every((token, index) => {
    const [line] = token.map ?? [0];
    const text = block[index + 1]?.content ?? '';
    // The parser drops what is nested deeper.
    if (token.level >= MAX_NESTING - 1) return false;
    switch (token.type) {
      case 'bullet_list_open':
        return (isMarkdown || itemCount > 1) && isBullet(token.markup, source);
      case 'ordered_list_open':
        return itemCount > 1 && token.markup === '.' && countsUp(block, index, isMarkdown);
      case 'list_item_open':
        return isItem(token, block[index + 1]);
      case 'heading_open':
        return isHeading(token.markup, text, lines[line] ?? '', source);
      case 'blockquote_open':
        return isMarkdown
          ? !/^\s*(?:[^\p{L}]?\d|[=>]|$)/u.test(text)
          : /^(?:["“„«]|\*\*\p{L})/u.test(text);
      case 'hr':
        return (
          isMarkdown ||
          (lines[line - 1] === '' && lines[line + 1] === '' && token.markup[0] === '-')
        );
      case 'table_open':
        return fitsColumns(lines.slice(line, token.map?.[1]));
      default:
        return true;
    }
  });
}

/** `+` and `-` are also signs: of charges, findings, pros and cons, or the lines of a diff. */
function isBullet(sign: string, { isMarkdown, hasPlusLine, hasMinusLine }: Source): boolean {
  if (sign === '+') return isMarkdown && !hasMinusLine;
  return sign === '*' || !hasPlusLine;
}

/** Not `- 5`, `- 2x = 6` or `- - x`, whose dash may be a minus. */
function isItem({ markup, map }: Token, content: Token | undefined): boolean {
  if (content?.type !== 'line' || content.map?.[0] !== map?.[0]) return false;
  return markup !== '-' || !/^\d/.test(content.content) || /\p{L}{3}/u.test(content.content);
}

/** A browser numbers the items itself. Only in Markdown proper does `1.` on each line mean that. */
function countsUp(block: Token[], listAt: number, isMarkdown: boolean): boolean {
  const level = block[listAt]?.level ?? 0;
  const numbers: string[] = [];
  for (let at = listAt + 1, token; (token = block[at]) && token.level > level; at++) {
    if (token.type === 'list_item_open' && token.level === level + 1) numbers.push(token.info);
  }
  return (
    numbers.every((number, index) => number === String(Number(numbers[0]) + index)) ||
    (isMarkdown && numbers.every((number) => number === '1'))
  );
}

/** One `#` also means "number", "fracture" or a comment: `# of cases`, `# NOF`, `# Add one`. */
function isHeading(signs: string, text: string, line: string, source: Source): boolean {
  if (!text || line.includes(MARKS.lineBreak) || line.trimEnd().endsWith(' #')) return false;
  if (signs.length > 1) return true;
  if (/^of\b/i.test(text)) return false;
  if (source.isMarkdown) return true;
  const isAbbreviation = source.lines.length === 1 && /^\p{Lu}{2}/u.test(text);
  return !isAbbreviation && !source.looksLikeCode && !/^[\p{Ll}\d<>=:-]|=/u.test(text);
}

/** The parser drops the cells of a row that has more than the header. */
function fitsColumns(rows: string[]): boolean {
  const cellsIn = (row = ''): number =>
    row
      .trim()
      .replace(/^\||\|$/g, '')
      .split(/(?<!\\)\|/).length;
  const columns = cellsIn(rows[0]);
  return !!rows[1]?.includes('|') && rows.every((row) => cellsIn(row) <= columns);
}

function render(block: Token[], context: Context): string {
  const parts = block.map((token, index) => {
    if (token.type === 'inline') return convertInline(token.content, context);
    if (token.type === 'line') {
      const previous = block[index - 1];
      const gap = previous?.type === 'line' ? (token.map?.[0] ?? 0) - (previous.map?.[0] ?? 0) : 0;
      return '\n'.repeat(gap) + convertInline(token.content, context);
    }
    context.converted.add(/list/.test(token.type) ? 'lists' : 'markdown');
    const html = token.type === 'table_open' ? TABLE : tagOf(token);
    return context.placeholders.hold(html, 'madeBlock');
  });
  return parts.join('');
}

function tagOf({ tag, nesting, attrs }: Token): string {
  const attributes = (attrs ?? []).map(([name, value]) => ` ${name}="${value}"`);
  return nesting < 0 ? `</${tag}>` : `<${tag}${attributes.join('')}>`;
}
