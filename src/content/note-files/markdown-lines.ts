import MarkdownIt from 'markdown-it';
import { invalid } from '@/core/failure';
import { tagsIn } from './columns';
import { MAX_ROWS } from './parsed';

const MAX_LINES = 10 * MAX_ROWS;

const parser = new MarkdownIt({ html: true });

/** The group is emphasis that runs on past the label, as in `**Q: why?**`. */
const label = (words: string): RegExp => {
  const name = `(?:${words}) ?\\d*`;
  const closed = `[*_]{1,2}${name}(?:[*_]{1,2}[:：]|[:：][*_]{1,2})`;
  const start = '^\\s*(?:#+ +|[-*+] +|\\d+[.)] +)?';
  return new RegExp(`${start}(?:${closed}|([*_]{0,2})${name}[:：](?!:))\\s*`, 'i');
};
export const QUESTION = label('q|question|front');
export const ANSWER = label('a|answer|back');
export const SPELT_ANSWER = label('answer');
export const TAGS = label('tags');
export const CLOZE = /\{\{c\d[\d,]*::/;

export interface Line {
  number: number;
  text: string;
  /** What Markdown makes of it. Inside `code` nothing is a card. */
  kind?: 'code' | 'heading' | 'rule' | 'table';
  /** Of a table's row. */
  cells?: string[];
}

export function withoutLabel(text: string, pattern: RegExp): string {
  const [found = '', emphasis = ''] = pattern.exec(text) ?? [];
  return emphasis + text.slice(found.length);
}

/** For a cell, a heading or the like, where `+`, `> 5` or `1. Why?` begins no list or quotation. */
export function asInline(text: string): string {
  if (text.includes('\n')) return text;
  return text.replace(
    /(?<=^\d+)[.)](?= |$)|^[-+*](?= |$)|^#(?=#{0,5}(?: |$))|^>|^[-*_](?=[-*_]{2,}$)|^\[(?=[^\]]+\]:)/,
    (sign) => `&#${sign.charCodeAt(0)};`,
  );
}

/** The YAML at the top gives way to empty lines. A first card between two rules is none. */
export function splitFrontMatter(source: string): { body: string; deck?: string; tags: string[] } {
  const [whole = '', yaml = ''] =
    /^--- *\n([\w -]+:[^]*?\n)--- *$/m.exec(source.slice(0, 20_000)) ?? [];
  const isCard = (text: string): boolean => QUESTION.test(text) || isOneLineCard({ text });
  if (!whole || !source.startsWith(whole) || yaml.split('\n').some(isCard))
    return { body: source, tags: [] };

  // A value is on the line of its key, or in a list below it.
  const setting = (key: string): string =>
    new RegExp(`^${key}:(.*(?:\\n *- .*)*)`, 'im').exec(yaml)?.[1]?.trim() ?? '';
  return {
    body: whole.replace(/[^\n]/g, '') + source.slice(whole.length),
    deck: setting('deck').replace(/^(["'])(.*)\1$/, '$2') || undefined,
    tags: tagsIn(setting('tags').replace(/^ *- |["'[\]#]/gm, '')),
  };
}

/** The two sides of `front :: back`. */
export function sidesOf(text: string): string[] | undefined {
  const outsideCode = text.replace(/`[^`]*`/g, (code) => 'x'.repeat(code.length));
  const gap = /(?<=\S)\s+::\s+(?=\S)/.exec(outsideCode);
  return gap ? [text.slice(0, gap.index), text.slice(gap.index + gap[0].length)] : undefined;
}

export function isOneLineCard({ kind, text }: Pick<Line, 'kind' | 'text'>): boolean {
  return kind === undefined && (CLOZE.test(text) || !!sidesOf(text));
}

export function linesOf(source: string): Line[] {
  const lines = source
    .split('\n', MAX_LINES + 1)
    .map((text, index): Line => ({ number: index + 1, text }));
  if (lines.length > MAX_LINES)
    throw invalid(`One import takes at most ${MAX_LINES} lines of Markdown.`, 'Split the file.');
  const kinds = { fence: 'code', hr: 'rule', table_open: 'table' } as const;
  for (const { type, map, markup } of parser.parse(source, {})) {
    const spanned = map ? lines.slice(map[0], map[1]) : [];
    const [first, last] = [spanned[0], spanned.at(-1)];
    if (type in kinds) for (const line of spanned) line.kind = kinds[type as keyof typeof kinds];
    if (type === 'tr_open' && first) first.cells = cellsOf(first.text);
    if (type !== 'heading_open' || !first || !last) continue;
    // Dashes right under an answer part two cards, although Markdown reads them as an underline.
    if (!markup.startsWith('#')) last.kind = 'rule';
    if (
      markup.startsWith('#') ||
      (spanned.length === 2 && !ANSWER.test(first.text) && !isOneLineCard(first))
    )
      first.kind = 'heading';
  }
  return lines;
}

/** Markdown would drop the cells beyond the header's. */
function cellsOf(row: string): string[] {
  const cells = row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/);
  return cells.map((cell) => cell.trim().replaceAll('\\|', '|'));
}
