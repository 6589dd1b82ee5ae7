import { type Failure, invalid } from '@/core/failure';

export const MAX_ROWS = 100_000;

export function tooManyRows(): Failure {
  return invalid(`One import takes at most ${MAX_ROWS} rows.`, 'Split the file.');
}

/** What a file's reader makes of it, before anything is known of the collection. */
export interface Parsed {
  rows: Row[];
  problems: Problem[];
  /** What was worked out, for the result. */
  detected: Record<string, unknown>;
  warning?: string;
  /** What the file says of all its notes. */
  deck?: string;
  noteType?: string;
  tags?: string[];
  format?: 'html' | 'text' | 'markdown';
}

export interface Column {
  /** Without one, it goes by its position among the fields. */
  name?: string;
  /** A `null` helps to find the note type, but must not empty a field. */
  isUnset?: boolean;
}

export interface Row {
  line: number;
  fields: (Column & { text: string })[];
  deck?: string;
  noteType?: string;
  tags: string[];
}

export interface Problem {
  line: number;
  reason: string;
}

/** What a reader has to know to tell a header from a note. */
export interface Hints {
  /** Those of the chosen note type, or else of every type. */
  fieldNames: string[];
  hasType: boolean;
  columns?: string[];
  header?: boolean;
  separator?: string;
}
