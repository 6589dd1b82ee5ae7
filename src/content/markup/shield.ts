import {
  escapeAll,
  escapeBare,
  hasKnownName,
  isBlock,
  meantAsHtml,
  TAG,
  VERBATIM_ELEMENTS,
} from './html';

export type Conversion =
  'code' | 'maths' | 'bold' | 'lists' | 'line breaks' | 'escaping' | 'markdown';

interface Piece {
  html: string;
  kind: 'code' | 'codeElement' | 'maths' | 'tag' | 'block' | 'other';
}

/** A field holds no control character, so these cannot clash with its text. */
const [OPEN, CLOSE] = ['\x01', '\x02'];
const PLACEHOLDER = new RegExp(`${OPEN}(\\d+)${CLOSE}`, 'g');
const BETWEEN_LINES = new RegExp(`\\n{0,2}(${OPEN}\\d+${CLOSE})\\n{0,2}`, 'g');

/** Tried from left to right, so that whatever begins first wins: a `$` in code is code. */
const SPANS = new RegExp(
  [
    /(?<!`)(?<fence>```+)[ \t]*(?<language>[\w+#.-]*)[ \t]*\n(?<block>[^]*?)\n?[ \t]*\k<fence>(?!`)/,
    /(?<![`A-Za-z\d])(?<ticks>`{1,3})(?!`)(?<span>[^]{1,2000}?)(?<!`)\k<ticks>(?!`)/,
    new RegExp(`(?<verbatim><(?<element>${VERBATIM_ELEMENTS})\\b[^<>]*>[^]*?</\\k<element>>)`),
    /(?<kept><!--[^]*?-->|\[sound:[^\]\n]+\])/,
    /(?<typeset>\\\([^]{1,5000}?\\\)|\\\[[^]{1,5000}?\\\]|\[(?<latex>latex|\$\$?)\][^]*?\[\/\k<latex>\])/,
    /(?<![$\\])\$\$(?<display>[^$]+)\$\$(?!\$)/,
    /(?<![$\\A-Za-z\d])\$(?<inline>(?:[^$\n\\]|\\.)+)\$(?![$\d]|(?!th\b|s\b)[A-Za-z_{(])/,
    new RegExp(`(?<tag>${TAG.source})`),
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);
const TAGS = new RegExp(`(${TAG.source})`);

/** Takes code, maths and HTML out of a text while the rest is converted, and puts them back. */
export class Shield {
  private readonly pieces: Piece[] = [];
  private kinds = new Set<Piece['kind'] | undefined>();

  constructor(private readonly converted: Set<Conversion>) {}

  hold(html: string, kind: Piece['kind'] = 'other'): string {
    return `${OPEN}${this.pieces.push({ html, kind }) - 1}${CLOSE}`;
  }

  /** The kinds of piece that a shielded text holds. */
  kindsIn(text: string): Set<Piece['kind'] | undefined> {
    return new Set(
      [...text.matchAll(PLACEHOLDER)].map(([, index]) => this.pieces[Number(index)]?.kind),
    );
  }

  /** Whether the whole field has a piece of this kind. */
  has(kind: Piece['kind']): boolean {
    return this.kinds.has(kind);
  }

  /** Whether this text is one block of code, and nothing else. */
  isPreformatted(text: string): boolean {
    return text.replace(PLACEHOLDER, '') === '' && this.uncover(text).startsWith('<pre');
  }

  /** A block of code stands on lines of its own, so the line ends beside it would double. */
  closeUpBlocks(text: string): string {
    return text.replace(BETWEEN_LINES, (whole, piece: string) =>
      this.isPreformatted(piece) ? piece : whole,
    );
  }

  cover(source: string): string {
    const tags: Piece[] = [];
    const spans = new RegExp(SPANS);
    let [text, at] = ['', 0];
    for (let match; (match = spans.exec(source));) {
      const piece = this.pieceOf(match.groups ?? {});
      if (!piece) {
        spans.lastIndex = match.index + 1;
        continue;
      }
      text += source.slice(at, match.index) + this.hold(piece.html, piece.kind);
      if (match.groups?.tag) tags.push(this.pieces.at(-1) as Piece);
      at = spans.lastIndex;
    }
    const isHtml = meantAsHtml(tags.map(({ html }) => html));
    for (const tag of tags.filter((_, index) => !isHtml[index])) {
      Object.assign(tag, { html: escapeBare(tag.html), kind: 'other' });
      this.converted.add('escaping');
    }
    this.kinds = this.kindsIn(text);
    return text + source.slice(at);
  }

  /** In a cloze, `}}` in code or maths would end it early, and `::` would begin a hint. */
  uncover(text: string, inCloze = false): string {
    return text.replace(PLACEHOLDER, (_, index: string) => {
      const { html, kind } = this.pieces[Number(index)] as Piece;
      if (kind === 'maths') return guardClozes(html, inCloze, (sign) => `${sign} `);
      if (kind.startsWith('code'))
        return guardClozes(html, inCloze, (sign) => `&#${sign.charCodeAt(0)};`);
      return html;
    });
  }

  private pieceOf(groups: Record<string, string | undefined>): Piece | undefined {
    const { block, language, ticks, span, verbatim, element, kept, typeset, display, inline, tag } =
      groups;
    const made = (html: string, kind: 'code' | 'maths'): Piece => (
      this.converted.add(kind),
      { html, kind }
    );
    if (block !== undefined) {
      // Anki centres a card's text.
      const code = `<code${language ? ` class="language-${language}"` : ''}>${escapeAll(block)}</code>`;
      return made(`<pre style="text-align: left">${code}</pre>`, 'code');
    }
    if (span !== undefined) {
      // TeX opens a quotation with two backticks.
      if (ticks === '``' && span.includes("''")) return undefined;
      return made(
        `<code>${escapeAll(span.replaceAll('\n', ' ').replace(/^ (.+) $/, '$1'))}</code>`,
        'code',
      );
    }
    if (verbatim)
      return { html: verbatim, kind: /^(pre|code)$/i.test(element ?? '') ? 'codeElement' : 'tag' };
    if (kept) return { html: kept, kind: 'other' };
    if (typeset) return { html: this.escapeMaths(typeset), kind: 'maths' };
    if (tag)
      return hasKnownName(tag) ? { html: tag, kind: isBlock(tag) ? 'block' : 'tag' } : undefined;

    const formula = (display ?? inline ?? '').replace(/\s*\n\s*/g, ' ');
    if (!isFormula(formula, display !== undefined)) return undefined;
    const escaped = escapeBare(formula.trim());
    return made(display === undefined ? `\\(${escaped}\\)` : `\\[${escaped}\\]`, 'maths');
  }

  /** Anki's editor leaves line breaks in maths as tags. */
  private escapeMaths(maths: string): string {
    const parts = maths.split(TAGS);
    const isHtml = meantAsHtml(parts.filter((_, index) => index % 2 === 1));
    const escaped = parts
      .map((part, index) => (index % 2 === 1 && isHtml[index >> 1] ? part : escapeBare(part)))
      .join('');
    if (escaped !== maths) this.converted.add('escaping');
    return escaped;
  }
}

/** Tells maths from prices and shell variables. */
function isFormula(text: string, isDisplay: boolean): boolean {
  if (/<\/\w+>|<br\b|<\w+ [^<>]*=["']|&nbsp;/i.test(text) || !/[\p{L}\d\\]/u.test(text))
    return false;
  // One that runs out of a cloze, or into one, is two prices.
  if (text.split('{').length !== text.split('}').length || /^[^{]*\}/.test(text)) return false;
  if (/\\[a-zA-Z]/.test(text)) return true;
  if (/^\d[^()]*(\([^)]*$|\))/.test(text)) return false;
  if (!isDisplay && /^\s|[\s,(/:;-]$/.test(text)) return false;
  const isProse =
    /\p{L}{2,} \p{L}{2,}|^[\d.,]+[kmb]?[,;.]? \(?\p{L}{2,}|^[\d.,]+\P{ASCII}*\p{Lo}/iu.test(
      text.trim(),
    );
  return !isProse || /[=^_]/.test(text);
}

/** `defuse` parts a sign from its like. A cloze within the text keeps its own signs. */
function guardClozes(
  text: string,
  inCloze: boolean,
  defuse: (sign: string) => string,
  pairsBraces = true,
): string {
  /** For each cloze that is open here, the braces that are open in it. */
  const braces: number[] = [];
  let closesAt = -1;
  const guarded = text.replace(/\{\{c\d[\d,]*::|&#125;|[{}:]/g, (sign, at: number) => {
    const isDoubled = text[at + 1] === sign;
    const depth = braces.pop();
    if (sign.startsWith('{{')) braces.push(...(depth === undefined ? [0] : [depth, 0]));
    else if (at === closesAt) return sign;
    else if (depth === undefined) return inCloze && isDoubled && sign !== '{' ? defuse(sign) : sign;
    else if (sign === '{' || sign === ':') braces.push(depth + Number(sign === '{' && pairsBraces));
    else {
      braces.push(Math.max(depth - 1, 0));
      if (isDoubled && depth > 0) return defuse(sign);
      if (isDoubled) closesAt = at + 1;
    }
    return sign;
  });
  // A cloze may hide a brace that has no partner, as in `{{c1::if (a) {}}`.
  return braces.length > 0 && pairsBraces ? guardClozes(text, inCloze, defuse, false) : guarded;
}
