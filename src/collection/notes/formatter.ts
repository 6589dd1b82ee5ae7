import { unstorableCharacter } from '@/content/fields';
import type { Conversion } from '@/content/markup/convert';
import { invalid } from '@/core/failure';

export const FORMATS = ['auto', 'html', 'markdown', 'text'] as const;
export type Format = (typeof FORMATS)[number];

/** The work of a conversion grows with these, and hardly with words or the data of a picture. */
const SIGNS = /[`$*_~<&{[|\\\n]/g;
const MAX_SIGNS = 1_000_000;
/** JSON reads the `\t` of `\theta` as a tab, and the `\n` of `\neq` as a line break. */
const MANGLED_TEX =
  /\t(?:heta|imes(?= ?[\d\\])|ext(?:bf|it)?\{)|\n(?:eq(?= ?[\d\\]| \w\b)|abla(?![a-z]))/;

type Converters = typeof import('@/content/markup/convert') &
  typeof import('@/content/markup/edit');

/** Turns one call's field text into HTML, and keeps count of what it converted. */
export class Formatter {
  private readonly kinds = new Set<Conversion>();

  private constructor(
    private readonly converters: Converters,
    private readonly format: Format,
  ) {}

  static async of(format: Format = 'auto'): Promise<Formatter> {
    const [convert, edit] = await Promise.all([
      import('../../content/markup/convert.js'),
      import('../../content/markup/edit.js'),
    ]);
    return new Formatter({ ...convert, ...edit }, format);
  }

  /** For the result. */
  get converted(): Conversion[] | undefined {
    return this.kinds.size > 0 ? [...this.kinds] : undefined;
  }

  /** For a new note. Text that Anki cannot store is left for the checks to name. */
  html(text: string, format = this.format): string {
    if (format === 'html' || unstorableCharacter(text)) return text;
    refuseTooManySigns(text);
    refuseMangledTex(text);
    const { fromAnything, fromMarkdown, fromText } = this.converters;
    return { auto: fromAnything, markdown: fromMarkdown, text: fromText }[format](text, this.kinds);
  }

  /** For a field that holds `old`. With `auto`, what the text still has of that stays byte for byte. */
  edited(text: string, old: string): string {
    if (this.format !== 'auto' || unstorableCharacter(text)) return this.html(text);
    if (text !== old) refuseTooManySigns(text);
    if (!MANGLED_TEX.test(old)) refuseMangledTex(text);
    return this.converters.fromEdit(text, old, this.kinds);
  }
}

function refuseTooManySigns(text: string): void {
  if (text.length <= MAX_SIGNS) return;
  const signs = text.matchAll(SIGNS);
  for (let count = 0; count <= MAX_SIGNS; count++) if (signs.next().done) return;
  throw invalid(
    'A field has more than the limit of 1,000,000 markup signs and line breaks.',
    'Split it, or pass format: "html".',
  );
}

function refuseMangledTex(text: string): void {
  const [found] = MANGLED_TEX.exec(text) ?? [];
  if (!found || !/\$|\\[([]/.test(text)) return;
  throw invalid(
    `${JSON.stringify(found)} in a formula arrived as a tab or a line break, and not as LaTeX.`,
    'Double the backslash in JSON. If it is meant so, pass format: "html".',
  );
}
