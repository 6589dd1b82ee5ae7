export const MARKDOWN_FORMS =
  'Markdown cards are "Q:" and "A:" lines, "front :: back" lines, lines with a cloze, a table, or headings with their text.';

export type TextType = 'csv' | 'markdown' | 'json';

/** The contents of a file, before its rows are matched to note types. */
export interface ParsedFile {
  rows: Row[];
  problems: Problem[];
  /** The lines that hold text, and are neither in a note nor a problem. */
  unusedLines: number[];
  /** Those of them that are an `A:` with no `Q:`, in a Markdown file that has such pairs. */
  strayAnswers?: number[];
  /** What was detected, such as the separator. It is shown in the result. */
  detected: Record<string, unknown>;
  warnings?: string[];
  /** The file's defaults for all its notes. */
  deck?: string;
  noteType?: string;
  tags?: string[];
  format?: 'html' | 'text' | 'markdown';
  /** Set for a file with Anki's headers. There, a deck or a note type can also be named by its id. */
  anki?: {
    onDuplicate?: 'skip' | 'update' | 'add';
    matchScope?: 'collection' | 'deck';
    /** How many of the first row's cells could be fields. Anki takes the first spare one as tags. */
    columnsForFieldsOrTags?: number;
  };
}

/** A column that holds a field. */
export interface Column {
  /** A column with no name is matched by position. */
  name?: string;
  /** Its position among the fields, for JSON, whose keys come in any order. */
  position?: number;
  /** The caller gave the name, so it must be a field's. */
  isExplicit?: boolean;
  /** It is left out if the other columns fill every field. */
  isOptional?: boolean;
  /** A `null` helps to find the note type, but must not empty a field. */
  isUnset?: boolean;
}

export interface Row {
  line: number;
  /** `index` is the field's place among all the cells. */
  fields: (Column & { text: string; index?: number })[];
  deck?: string;
  noteType?: string;
  guid?: string;
  tags: string[];
  /** The file asks for a card in each direction. */
  isReversed?: boolean;
  /** It is a heading with its text, a `key:: value`, or a row under an unknown header. Prose has those too. */
  isUnmarked?: boolean;
  /** All of its cells, and the file's names for them, to show in an error. */
  source?: { cells: readonly string[]; names?: readonly string[] };
}

export interface Problem {
  line: number;
  reason: string;
}

/** The caller's options for the file, and the field names that tell a header from a note. */
export interface ParseOptions {
  /** Those of the chosen note type, or else of every type. */
  fieldNames: string[];
  hasType: boolean;
  columns?: string[];
  header?: boolean;
  separator?: string;
  sheet?: string;
  format?: string;
}
