import { unstorableCharacter } from '@/content/fields';
import type { Conversion } from '@/content/markup/convert';
import { currentJob } from '@/core/job';

export const FORMATS = ['auto', 'html', 'markdown', 'text'] as const;
export type Format = (typeof FORMATS)[number];

type Converters = typeof import('@/content/markup/convert');

const MARKDOWN_SIGNS: Conversion[] = ['code', 'maths', 'bold', 'lists'];

/** Turns one call's field text into HTML, and keeps count of what it converted. */
export class Formatter {
  private readonly kinds = new Set<Conversion>();

  private constructor(
    private readonly converters: Converters,
    private readonly format: Format | undefined,
  ) {}

  static async of(format: Format | undefined): Promise<Formatter> {
    return new Formatter(await import('../../content/markup/convert.js'), format);
  }

  /** For the result. */
  get converted(): Conversion[] | undefined {
    return this.kinds.size > 0 ? [...this.kinds] : undefined;
  }

  /** For a new note, where the default is `auto`. Text that Anki cannot store is left for the checks to name. */
  html(text: string, format = this.format ?? 'auto'): string {
    if (format === 'html' || unstorableCharacter(text)) return text;
    const { fromAnything, fromMarkdown, fromText } = this.converters;
    return { auto: fromAnything, markdown: fromMarkdown, text: fromText }[format](text, this.kinds);
  }

  /** For an edit, where the default is `html`, since the text usually came from the note. */
  edited(text: string, old: string): string {
    if (this.format) return this.html(text);
    const had = this.signsIn(old);
    const signs = this.signsIn(text).filter((sign) => !had.includes(sign));
    if (signs.length > 0) {
      currentJob().warn(
        `The new text looks like Markdown (${signs.join(', ')}), which Anki shows raw. To convert it, send it again with format: "auto".`,
      );
    }
    return text;
  }

  private signsIn(text: string): Conversion[] {
    const found = new Set<Conversion>();
    if (/[`$*\n]/.test(text) && !unstorableCharacter(text))
      this.converters.fromAnything(text, found);
    return MARKDOWN_SIGNS.filter((sign) => found.has(sign));
  }
}
