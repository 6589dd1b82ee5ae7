/** Tells the lists, headings, tables and quotations that are meant from plain text that parses as one. */
import type { Token } from 'markdown-it';
import { anyPattern } from '../patterns';
import { MARKS } from './placeholders';

/** The parser drops what is nested deeper. */
export const MAX_NESTING = 20;

/** A call, an assignment, a command, a directive, an option, or the end of a statement. */
const CODE_LINE = anyPattern('', [
  /^\s*(?:[a-z_][\w.]*(?:\((?!s\))| ?[+-]?= ?\S)|\.?\/\w|\$ [a-z]|#[!a-z])/,
  /^\s*(?:import|def|return|echo|export|sudo|apt|brew|git|npm|yarn|pip|puts|docker|kubectl|cd|ls|rm|mkdir) /,
  /^\s*[a-z]\w* (?:\w+ )?--?[a-z]/,
  /^\s*(?:(?:class|for|while|if|with) .*:$|(?:FROM|RUN|SELECT) |[a-z_]+: \S+$)/,
  /(?:\{|\);)$/,
]);
/** After a dash, these make it a minus: `- 5`, `- 2x = 6`, `- b ± c`, `- sin x`, `- ΔG`, `- ve`. */
const TERM =
  /^(?:(?:\.?\d|[∞√π])(?!.*\p{L}{2})|\p{L} ?[+±=*^²]|Δ\p{Lu}|(?:ve|sin|cos|tan|log|ln)\b)/u;
/** An item that has two such lines is YAML. */
const KEY = /^\s*[a-z_][\w-]*:(?: |$)/;

/** Facts about the whole text that decide how a block is read. */
interface TextFacts {
  lines: string[];
  isMarkdown: boolean;
  hasPlusLine: boolean;
  /** Code without a fence, in which `#` begins a comment. */
  looksLikeCode: boolean;
}

export function inspectText(lines: string[], isMarkdown: boolean): TextFacts {
  return {
    lines,
    isMarkdown,
    hasPlusLine: lines.some((line) => /^\s*\+/.test(line)),
    looksLikeCode: lines.some((line) => CODE_LINE.test(line)),
  };
}

/** Whether this block and its children can be converted without losing anything that was typed. */
export function isMeantAsBlock(block: Token[], source: TextFacts): boolean {
  const { lines, isMarkdown } = source;
  const [first, last] = block[0]?.map ?? [0, 0];
  // Where the lines are laid out in HTML, a sign at their start is text.
  if (lines.slice(first, last).some((line) => line.includes(MARKS.typedBlock))) return false;
  // YAML and comments in code are indented.
  if (!isMarkdown && block[0]?.type !== 'table_open' && /^\s/.test(lines[first] ?? ''))
    return false;
  const isList = block.filter(({ type }) => type === 'list_item_open').length > 1;

  return block.every((token, index) => {
    const [line] = token.map ?? [0];
    const text = block[index + 1]?.content ?? '';
    if (token.level >= MAX_NESTING - 1) return false;
    switch (token.type) {
      case 'bullet_list_open':
        return isList && areBullets(token.markup, itemsOf(block, index), source);
      case 'ordered_list_open':
        return isList && token.markup === '.' && countsUp(itemsOf(block, index), isMarkdown);
      case 'list_item_open':
        if (KEY.test(text) && KEY.test(block[index + 2]?.content ?? '')) return false;
        // Not an empty item, nor `- - x` or `1. > 5`.
        return block[index + 1]?.type === 'line' && block[index + 1]?.map?.[0] === line;
      case 'heading_open':
        return isHeading(token.markup, text, lines[line] ?? '', source);
      case 'blockquote_open':
        return isQuotation(text, isMarkdown);
      case 'hr':
        return isRule(line, source);
      case 'table_open':
        return fitsColumns(lines.slice(line, token.map?.[1]));
      default:
        return true;
    }
  });
}

interface Item {
  number: string;
  firstLine: string;
}

function itemsOf(block: Token[], listAt: number): Item[] {
  const level = block[listAt]?.level ?? 0;
  const items: Item[] = [];
  for (let at = listAt + 1, token; (token = block[at]) && token.level > level; at++) {
    if (token.type === 'list_item_open' && token.level === level + 1)
      items.push({ number: token.info, firstLine: block[at + 1]?.content ?? '' });
  }
  return items;
}

/** `+` and `-` are also signs: of numbers, charges, findings, or the lines of a diff or a dialogue. */
function areBullets(sign: string, items: Item[], { hasPlusLine }: TextFacts): boolean {
  if (sign !== '-') return sign === '*';
  const texts = items.map(({ firstLine }) => firstLine);
  const isDialogue =
    texts.some((text) => text.endsWith('?')) && !texts.every((text) => text.endsWith('?'));
  const areNumbers =
    texts.every((text) => /^\d/.test(text)) || texts.some((text) => TERM.test(text));
  return !hasPlusLine && !isDialogue && !areNumbers;
}

/** A browser numbers the items itself, and cuts a long number off. In Markdown, `1.` on each line counts up. */
function countsUp(items: Item[], isMarkdown: boolean): boolean {
  const start = Number(items[0]?.number);
  return (
    (start < 1000 && items.every(({ number }, index) => number === String(start + index))) ||
    (isMarkdown && items.every(({ number }) => number === '1'))
  );
}

/** One `#` also means "number", "fracture" or a comment: `# of cases`, `# NOF`, `# Add one`. */
function isHeading(signs: string, text: string, line: string, source: TextFacts): boolean {
  if (!text || line.includes(MARKS.lineBreak) || line.trimEnd().endsWith(' #')) return false;
  if (signs.length > 1) return true;
  if (/^of\b/i.test(text) || source.looksLikeCode) return false;
  const isAbbreviation = source.lines.length === 1 && /^\p{Lu}{2}/u.test(text);
  return source.isMarkdown || !(isAbbreviation || /^[\p{Ll}\d<>=:-]|=/u.test(text));
}

/** `>` is also "greater than", "becomes" and a prompt. */
function isQuotation(text: string, isMarkdown: boolean): boolean {
  return isMarkdown
    ? !/^\s*(?:[^\p{L}]?\d|[=>]|$)/u.test(text)
    : /^(?:["“„«]|\*\*\p{L}+:?\*\*)/u.test(text);
}

/** `___` and `_ _ _` are blanks to fill in, and dashes under a sum are part of it. */
function isRule(line: number, { lines, isMarkdown }: TextFacts): boolean {
  const standsApart = lines[line - 1] === '' && lines[line + 1] === '';
  return (
    (standsApart || (isMarkdown && lines.length > 1)) &&
    /^\s*(?:-+|\*{3})\s*$/.test(lines[line] ?? '')
  );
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
