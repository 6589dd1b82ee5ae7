import type { z } from 'zod';
import { invalid } from '@/core/failure';
import type { param } from '@/features/schemas';
import { unstorableCharacter } from '@/text/fields';
import type { Conversion } from '@/text/markup/convert';

export type Format = NonNullable<z.output<typeof param.format>>;

/** Conversion time depends on the number of these characters, not on the length of the text. */
const SIGNS = /[`$*_~<&{[|\\\n]/g;
const MAX_SIGNS = 1_000_000;
/** JSON reads the `\t` of `\theta` as a tab, and the `\n` of `\neq` as a line break. */
const MANGLED_TEX =
  /\t(?:heta|imes(?= ?[\d\\])|ext(?:bf|it)?\{)|\n(?:eq(?= ?[\d\\]| \w\b)|abla(?![a-z]))/;

type Converters = typeof import('@/text/markup/convert') & typeof import('@/text/markup/edit');

/** Turns one call's field text into HTML, and records which conversions it made. */
export class Formatter {
  private readonly kinds = new Set<Conversion>();

  private constructor(
    private readonly converters: Converters,
    private readonly format: Format,
  ) {}

  static async of(format: Format = 'auto'): Promise<Formatter> {
    const [convert, edit] = await Promise.all([
      import('@/text/markup/convert.js'),
      import('@/text/markup/edit.js'),
    ]);
    return new Formatter({ ...convert, ...edit }, format);
  }

  get converted(): Conversion[] | undefined {
    return this.kinds.size > 0 ? [...this.kinds] : undefined;
  }

  /** Converts new text. Text that Anki cannot store is returned as it is, for a later check to report. */
  html(text: string, format = this.format): string {
    if (format === 'html' || unstorableCharacter(text)) return text;
    refuseTooManySigns(text);
    refuseMangledTex(text);
    const { fromAnything, fromMarkdown, fromText } = this.converters;
    return { auto: fromAnything, markdown: fromMarkdown, text: fromText }[format](text, this.kinds);
  }

  htmlFields(fields: ReadonlyMap<string, string>): ReadonlyMap<string, string> {
    if (this.format === 'html') return fields;
    const converted = new Map<string, string>();
    for (const [name, text] of fields) converted.set(name, this.html(text));
    return converted;
  }

  /** Converts an edit of the field text `old`. With `auto`, the unchanged parts stay byte for byte. */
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
