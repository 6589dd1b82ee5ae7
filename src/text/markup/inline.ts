import MarkdownIt, { type StateInline, type Token } from 'markdown-it';
import { escapeAttribute } from 'entities';
import type { Context } from './context';
import { escapeBare } from '../html';
import { ANY_MARK, MARKS, PLACEHOLDER, unprotect } from './placeholders';

const ADDRESS = /^(?:https?|ftp|mailto|file|data|anki|obsidian|zotero):[^:]|^www\./i;
const PICTURE = /\.(?:png|jpe?g|gif|webp|svg|avif|bmp|tiff?)$/i;
const PATH = /^[#/]|\.[a-z][a-z\d]{1,4}(?:#.*)?$/i;

/** Scripts that put no space between words, or none before a particle. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}`;
const LETTER = String.raw`(?![${UNSPACED}])[\p{L}\p{M}]`;
const pattern = (source: string): RegExp => new RegExp(source, 'u');

/** What must stand before and after a run of signs, for it to open or to close emphasis. */
const BOUNDARIES = {
  /** `*` is a product, a pointer, a wildcard and a footnote, so it marks only whole words. */
  single: {
    opens: pattern(
      String.raw`(?:^|[\s(\["“„‘«—–¿¡${MARKS.openTag}，。：；、（「]|::|\*\/|\p{L}['’])\0[\p{L}\d"“„‘«(¿¡${MARKS.content}${MARKS.openTag}-]`,
    ),
    closes: pattern(
      String.raw`[^\s(\[/\\,=*_~^]\0(?!\.[a-z])(?:$|[\s.,;:!?)\]}"”“’'»—–/${MARKS.closeTag}，。：；、）」？！-])`,
    ),
  },
  /** `**` is a power, so it does not follow a term, unless it marks a part of a word. */
  double: {
    opens: pattern(
      String.raw`(?<!${LETTER}|[\d)\]\\/])\0[^\s/,;)]|\*\/\0\S|\0[${UNSPACED}]|` +
        String.raw`(?:${LETTER}){2}\0(?:(?:${LETTER})+\*\*(?![\d(])|${MARKS.content})|` +
        String.raw`${LETTER}\0(?:(?:${LETTER}){2,}\*\*(?![\d(])|(?:${LETTER})+\*\*(?:${LETTER}){2})`,
    ),
    closes: pattern(String.raw`[^\s(/\\]\0(?!\d)(?<!,\0(?=\p{L}))|[${UNSPACED}]\0`),
  },
};
/** How many characters of context the patterns see. */
const CONTEXT_LENGTH = 24;

function parserFor(isMarkdown: boolean): InstanceType<typeof MarkdownIt> {
  const parser = new MarkdownIt('zero').enable(['emphasis', 'strikethrough', 'link', 'image']);
  if (isMarkdown) parser.enable('autolink');
  parser.normalizeLink = parser.normalizeLinkText = (url) => url;
  // `[Co(NH3)6](NO3)3` and `handlers[i](event)` are no links.
  parser.validateLink = (url) =>
    url.search(PLACEHOLDER) < 0 &&
    [ADDRESS, PICTURE, ...(isMarkdown ? [PATH] : [])].some((kind) => kind.test(unprotect(url)));

  parser.inline.State = class extends parser.inline.State {
    override scanDelims(
      start: number,
      canSplitWord: boolean,
    ): ReturnType<StateInline['scanDelims']> {
      const { length } = super.scanDelims(start, canSplitWord);
      const end = start + length;
      const before = this.src.slice(Math.max(start - 4, 0), start);
      // The patterns see `\0` in place of the run.
      const around = unprotect(`${before}\0${this.src.slice(end, end + CONTEXT_LENGTH)}`);
      const isBold = this.src[start] === '*' && length > 1;
      const { opens, closes } = BOUNDARIES[isBold ? 'double' : 'single'];
      const isNested = !isBold && /[*_~]\0|\0[*_~]/.test(around);
      const text = isNested ? around.replace(/[*_~]+(?=\0)|(?<=\0)[*_~]+/g, '') : around;
      return {
        can_open: length <= 3 && opens.test(text),
        can_close: length <= 3 && closes.test(text),
        length,
      };
    }
  };
  return parser;
}

const PARSERS = { auto: parserFor(false), markdown: parserFor(true) };
/** The tags that Anki's editor writes. */
const EDITOR_TAGS: Record<string, string> = { strong: 'b', em: 'i' };
const BLOCKS = `[${MARKS.lineBreak}${MARKS.typedBlock}${MARKS.madeBlock}]`;
/** Emphasis and links do not reach across these. Markdown's paragraphs may be wrapped. */
const DIVIDERS = {
  auto: new RegExp(`(\\n|${BLOCKS}\\d+${BLOCKS})`),
  markdown: new RegExp(`(\\n[ \\t]*\\n|${BLOCKS}\\d+${BLOCKS})`),
};

/** Converts emphasis, links and pictures, and escapes the rest. White space is left as it is. */
export function convertInline(text: string, context: Context): string {
  const { format } = context;
  if (!/[*_~]|\]\(|<\w+:/.test(text)) return prose(text, context);
  return text
    .split(DIVIDERS[format])
    .map((part) => {
      const tokens: Token[] = [];
      PARSERS[format].inline.parse(part, PARSERS[format], {}, tokens);
      return render(tokens, context);
    })
    .join('');
}

function render(tokens: Token[], context: Context): string {
  const literal = findLiteralPairs(tokens);
  let [html, pending] = ['', ''];
  for (const token of tokens) {
    if (token.type === 'text' || literal.has(token)) {
      pending += token.content || token.markup;
      continue;
    }
    context.converted.add(token.tag === 'strong' ? 'bold' : 'markdown');
    const tag = context.placeholders.add(
      tagOf(token, context),
      token.type === 'image' ? 'content' : token.nesting > 0 ? 'openTag' : 'closeTag',
    );
    html += prose(pending, context) + tag;
    pending = '';
  }
  return html + prose(pending, context);
}

function tagOf(token: Token, { placeholders, format }: Context): string {
  const name = (format === 'auto' && EDITOR_TAGS[token.tag]) || token.tag;
  if (token.nesting < 0) return `</${name}>`;
  const attributes = (token.attrs ?? []).map(([key, given]) => {
    const value = placeholders.restore(key === 'alt' ? token.content : String(given));
    const address = key === 'href' ? value.replace(/^www\./i, 'https://$&') : value;
    return ` ${key}="${escapeAttribute(address)}"`;
  });
  return `<${name}${attributes.join('')}>`;
}

/** Between `*` or `_`, the marks of code: `char *a, char* b`, `*p = *q*`, `_my_name_`. */
const CODE = /[;*]| = |\b(?:char|int|void|float|double|long|const)$/;
const NAME = /^(?:\p{L}|\w*_\w*)$/u;
const SPECIAL_NAME = /^\w+$/;
const HAS_WORD = new RegExp(`[\\p{L}${ANY_MARK}]`, 'u');

/** The emphasis that the parser found, and that is more likely plain text. */
function findLiteralPairs(tokens: Token[]): Set<Token> {
  const literal = new Set<Token>();
  const open: { token: Token; text: string; follows: string }[] = [];
  const textAt = (index: number): string => tokens[index]?.content ?? '';
  tokens.forEach((token, index) => {
    if (token.nesting > 0) {
      // The parser may pair the halves of a `**` with two single signs.
      const isHalf =
        token.markup === '*' && [-1, 1].some((step) => opensItalics(tokens[index + step]));
      return void open.push({ token, text: '', follows: isHalf ? '*' : textAt(index - 1) });
    }
    const pair = token.nesting < 0 ? open.pop() : undefined;
    const parent = open.at(-1);
    // A pair is judged by its own text, which keeps the work linear.
    if (parent) parent.text += pair ? MARKS.content : token.content;
    if (!pair || token.tag === 'a') return;
    const { markup } = token;
    const hasSignLeftOver = pair.follows.endsWith('*') || textAt(index + 1).startsWith('*');
    // `**kwargs and base**exponent`
    const endsInWord =
      /\s.*[a-z]$/i.test(pair.text.slice(-CONTEXT_LENGTH)) && /^[a-z]/i.test(textAt(index + 1));
    const isLiteral =
      hasSignLeftOver ||
      endsInWord ||
      (markup === '**' && pair.text.includes('**')) ||
      (markup.length === 1 && (CODE.test(pair.text) || !HAS_WORD.test(pair.text))) ||
      (markup === '_' && NAME.test(pair.text)) ||
      (markup === '__' && SPECIAL_NAME.test(pair.text));
    if (isLiteral) literal.add(pair.token).add(token);
  });
  return literal;
}

function opensItalics(token: Token | undefined): boolean {
  return token?.type === 'em_open' && token.markup === '*';
}

function prose(text: string, { converted, escapeSigns }: Context): string {
  const html = escapeBare(text);
  if (html !== text) converted.add('escaping');
  return escapeSigns(html);
}
