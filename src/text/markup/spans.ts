import { answersIn, hasUnclosedDeletion } from '../cloze';
import { isEndTag, nameOf, TAG, words } from '../html';
import { meantAsHtml } from './intended-tags';
import { isDisplayMaths, isInlineMaths } from './maths';
import { KEPT_TAG, KEPT_TAG_END, KEPT_TAG_START, unprotect } from './placeholders';

/**
 * A part of a field in which nothing is Markdown. These are found before the Markdown is parsed, since
 * a cloze may hold a fence, a formula may hold a table's `|`, and CommonMark knows neither.
 */
export interface Span {
  kind:
    | 'fence'
    | 'code'
    /** `$x$` and `$$x$$`. */
    | 'dollars'
    /** Maths in Anki's own signs. */
    | 'typeset'
    | 'sound'
    | 'tag'
    | 'comment'
    /** An element such as `<code>` or `<style>`, with its content. */
    | 'element'
    /** A backslash and the sign that it escapes. */
    | 'escape';
  start: number;
  end: number;
  /** The length of the signs at each end. */
  edge: number;
}

const OPENERS = new RegExp(
  String.raw`\x60+|\$+|~{3,}|\\[^\x60<${KEPT_TAG_START}]|\\(?=[\x60<])|<[a-zA-Z/!]|${KEPT_TAG_START}|\[(?:sound:|latex\]|\$\$?\])`,
  'g',
);
const TAG_HERE = new RegExp(`${TAG.source}|${KEPT_TAG}`, 'y');
const UNESCAPED_DOLLAR = String.raw`(?<!(?<!\\)\\)\$`;
/** The content of these elements is not prose, so it is not converted. */
const VERBATIM = words('pre code script style svg math textarea anki-mathjax');
const MAX_FENCE = 10;
/** Prose about a tag, with `\0` in place of the tag. */
const NAMED_TAG =
  /\b(?:[Tt]he|[Aa]n?|HTML) \0 (?:tag|element)\b|\bdoes \0 (?:do|mean)\b|\b[Uu]se \0 (?:for|to) |(?<!\S)\0 (?:and|or) <\//;

/** Reads from left to right, so that whatever begins first wins: a `$` in code is code. */
export function spansIn(text: string, hasEscapes: boolean): Span[] {
  const scanner = new Scanner(text, hasEscapes);
  const spans: Span[] = [];
  OPENERS.lastIndex = 0;
  for (let match; (match = OPENERS.exec(text));) {
    const span = scanner.spanAt(match.index, match[0]);
    if (!span) continue;
    spans.push(span);
    OPENERS.lastIndex = span.end;
  }
  return withoutTagsInProse(text, spans, hasEscapes);
}

function withoutTagsInProse(text: string, spans: Span[], isMarkdown: boolean): Span[] {
  const answers = new Set(answersIn(text).map(({ start, end }) => `${start} ${end}`));
  // As HTML, the answer of `{{c1::<br>}}` would be blank. With attributes it may be a picture.
  const isAnswer = ({ start, end }: Span): boolean =>
    answers.has(`${start} ${end}`) && !text.slice(start, end).includes('=');
  const named = new Set(
    spans.filter(
      (span) =>
        span.kind === 'tag' &&
        (isNamedInProse(text, span) || (text[span.start] === '<' && isAnswer(span))),
    ),
  );
  const tags = spans.filter((span) => span.kind === 'tag' && !named.has(span));
  const isHtml = meantAsHtml(tags.map(({ start, end }) => text.slice(start, end)));
  const prose = new Set(tags.filter((_, index) => !isHtml[index]));
  const isHtmlField = prose.size < tags.length;
  return spans.filter((span) => {
    // A reader sees nothing of a comment or a script, so with no other HTML they are examples.
    if (span.kind === 'comment') return isMarkdown || isHtmlField;
    if (text.startsWith('<script', span.start) && span.kind === 'element') return isHtmlField;
    return !prose.has(span) && !named.has(span);
  });
}

/** As in "the <br> tag", "What does <hr> do?" and "between <b> and </b>". */
function isNamedInProse(text: string, { start, end }: Span): boolean {
  const around = `${text.slice(Math.max(start - 6, 0), start)}\0${text.slice(end, end + 10)}`;
  return text[start + 1] !== '/' && NAMED_TAG.test(around);
}

class Scanner {
  private readonly searches = new Map<string, { from: number; match: RegExpExecArray | null }>();

  constructor(
    private readonly text: string,
    private readonly hasEscapes: boolean,
  ) {}

  spanAt(start: number, opener: string): Span | undefined {
    switch (opener[0]) {
      case '`':
        return this.fence(start, opener) ?? this.code(start, opener);
      case '~':
        return this.startsLine(start) ? this.fence(start, opener) : undefined;
      case '$':
        return this.dollars(start, opener);
      case '\\':
        return this.backslash(start, this.text.slice(start, start + 2));
      case '[':
        return this.bracket(start, opener);
      default:
        return this.html(start);
    }
  }

  /** Caches each pattern's last match, so that many unclosed signs cost one scan in total. */
  private find(pattern: string, from: number): RegExpExecArray | null {
    const last = this.searches.get(pattern);
    if (last && last.from <= from && (last.match?.index ?? Infinity) >= from) return last.match;
    const search = new RegExp(pattern, 'gim');
    search.lastIndex = from;
    const match = search.exec(this.text);
    this.searches.set(pattern, { from, match });
    return match;
  }

  private until(
    kind: Span['kind'],
    start: number,
    opener: string,
    closer: string,
    inOneLine = false,
  ): Span | undefined {
    const match = this.find(closer, start + opener.length);
    if (!match || (inOneLine && this.lineEnd(start) < match.index)) return undefined;
    return { kind, start, end: match.index + match[0].length, edge: opener.length };
  }

  private lineEnd(from: number): number {
    return this.find('\n', from)?.index ?? this.text.length;
  }

  private before(place: number): string {
    return unprotect(this.text.slice(Math.max(place - 20, 0), place));
  }

  private after({ end }: Span): string {
    return unprotect(this.text.slice(end, end + 4));
  }

  private content({ start, end, edge }: Span): string {
    return unprotect(this.text.slice(start + edge, end - edge));
  }

  private startsLine(place: number): boolean {
    return /(?:^|\n)[ \t]*$/.test(this.before(place));
  }

  /** Unlike in CommonMark, a fence may begin and end in mid-line, as it does in a cloze. */
  private fence(start: number, run: string): Span | undefined {
    if (run.length < 3 || run.length > MAX_FENCE) return undefined;
    const [sign, lineEnd] = [run[0], this.lineEnd(start)];
    if ((this.find(run, start + run.length)?.index ?? Infinity) < lineEnd) return undefined;
    const whole = `(?<!${sign})${run}(?!${sign})`;
    const closer = `${whole}(?:(?=[ \\t]*$|[}:]{2})|(?<=^[ \\t>]{0,20}${run})(?![a-z]))`;
    const match = this.find(closer, lineEnd);
    if (!match) return undefined;
    return { kind: 'fence', start, end: match.index + run.length, edge: run.length };
  }

  private code(start: number, run: string): Span | undefined {
    // A backtick may be an apostrophe, a grave accent, or TeX's opening quotation mark.
    if (run.length > MAX_FENCE || /[A-Za-z\d]$/.test(this.before(start))) return undefined;
    const span = this.until('code', start, run, `(?<!\`)${run}(?!\`)`, true);
    if (!span) return undefined;
    const code = this.content(span);
    const isBetweenBackticks =
      (run.length === 1 && /^(?: +[^ ]|\).*\($)/.test(code) && !/^ [^\p{L} ]+ $/u.test(code)) ||
      (/['’][^'’]* $/.test(code) && /^\p{L}/u.test(this.after(span)));
    return isBetweenBackticks || hasUnclosedDeletion(code) ? undefined : span;
  }

  private dollars(start: number, run: string): Span | undefined {
    if (run.length > 2) return undefined;
    const isInline = run.length === 1;
    const span = this.until('dollars', start, run, UNESCAPED_DOLLAR, isInline);
    if (!span) return undefined;
    if (!isInline && this.text[span.end++] !== '$') return undefined;
    const [formula, after] = [this.content(span), this.after(span)];
    if (after.startsWith('$')) return undefined;
    const isMaths = isInline
      ? isInlineMaths(formula, this.before(start), after)
      : isDisplayMaths(formula, after);
    return isMaths ? span : undefined;
  }

  private backslash(start: number, opener: string): Span | undefined {
    const closer = { '\\(': '\\\\\\)', '\\[': '\\\\\\]' }[opener];
    if (closer) return this.until('typeset', start, opener, closer);
    if (!this.hasEscapes) return undefined;
    // Only an escape that Markdown needs is one. The others are paths, patterns and TeX.
    const before = this.before(start);
    const isNeeded =
      /[_`$|<>]/.test(opener) ||
      (/[*~]/.test(opener) && !/[:\\][\w ]*$/.test(before)) ||
      (/[#+-]/.test(opener) && this.startsLine(start)) ||
      (/[.)]/.test(opener) && /(?:^|\n) *\d+$/.test(before));
    return isNeeded ? { kind: 'escape', start, end: start + 2, edge: 0 } : undefined;
  }

  /** `[sound:…]`, and Anki's `[latex]`, `[$]` and `[$$]`. */
  private bracket(start: number, opener: string): Span | undefined {
    if (opener === '[sound:') return this.until('sound', start, opener, '\\]', true);
    return this.until('typeset', start, opener, `\\[/${opener.slice(1).replace(/[$\]]/g, '\\$&')}`);
  }

  private html(start: number): Span | undefined {
    if (this.text.startsWith('<!--', start)) return this.until('comment', start, '<!--', '-->');
    TAG_HERE.lastIndex = start;
    const [tag] = TAG_HERE.exec(this.text) ?? [];
    if (!tag) return undefined;
    const name = nameOf(tag);
    const element =
      VERBATIM.has(name) && !isEndTag(tag)
        ? this.until('element', start, tag, `[<${KEPT_TAG_START}]/${name}[>${KEPT_TAG_END}]`)
        : undefined;
    return element ?? { kind: 'tag', start, end: start + tag.length, edge: 0 };
  }
}
