import type { Placeholders } from './placeholders';

export type Conversion =
  'code' | 'maths' | 'bold' | 'lists' | 'line breaks' | 'escaping' | 'markdown';

/** What the steps of one field's conversion share. */
export interface Context {
  /** `auto` keeps what could be plain text, and `markdown` takes more of it for Markdown. */
  format: 'auto' | 'markdown';
  placeholders: Placeholders;
  converted: Set<Conversion>;
  /** Applied to the text that is not markup. */
  escapeSigns: (html: string) => string;
}
