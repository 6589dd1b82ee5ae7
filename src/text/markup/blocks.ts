import MarkdownIt, { type Token } from 'markdown-it';
import { splitBefore } from '../split';
import { inspectText, isMeantAsBlock, MAX_NESTING } from './block-rules';
import type { Context } from './context';
import { convertInline } from './inline';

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

/** Ends a table at a line with no `|`. The parser's table rule probes the `blockquote` rules for its end. */
parser.block.ruler.push(
  'table_end',
  ({ src, bMarks, eMarks }, line, _, isProbe) =>
    isProbe && !src.slice(bMarks[line], eMarks[line]).includes('|'),
  { alt: ['blockquote'] },
);

/** Converts the lists, tables, headings and quotations that are surely meant. Other lines stay lines. */
export function convertBlocks(text: string, context: Context): string {
  if (!BLOCK_SIGNS.test(text)) return convertInline(text, context);
  const tokens: Token[] = [];
  parser.block.parse(text, parser, {}, tokens);
  const lines = text.split('\n');
  const source = inspectText(lines, context.format === 'markdown');

  const parts: string[] = [];
  let at = 0;
  const keepLines = (end: number): void => {
    if (end > at) parts.push(convertInline(lines.slice(at, end).join('\n'), context));
  };
  for (const block of splitBefore(tokens, ({ level, nesting }) => level === 0 && nesting >= 0)) {
    const [first, last] = block[0].map ?? [0, 0];
    if (block[0].type === 'line' || !isMeantAsBlock(block, source)) continue;
    keepLines(first);
    parts.push(render(block, context));
    at = last;
  }
  keepLines(lines.length);
  return parts.join('\n');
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
    return context.placeholders.add(html, 'madeBlock');
  });
  return parts.join('');
}

function tagOf({ tag, nesting, attrs }: Token): string {
  const attributes = (attrs ?? []).map(([name, value]) => ` ${name}="${value}"`);
  return nesting < 0 ? `</${tag}>` : `<${tag}${attributes.join('')}>`;
}
