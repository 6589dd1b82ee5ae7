import { invalid } from '@/core/failure';
import { hasCloze } from '../cloze';
import { isCommonSubject, languageCode, normalizeName, sideOf } from './column-names';
import { describeColumns, isFieldName, roleOf } from './columns';
import type { ParseOptions } from './parsed';
import { isBlankRow, isFilled, type TableRow, usualWidth } from './records';

const MAX_TITLE_ROWS = 10;
const COMPARED_ROWS = 50;
/** A cell that could be a column's name: a few words, with no digit or punctuation. */
const NAME = /^[\p{L}\p{M}_]{2,20}(?: [\p{L}\p{M}]{1,20}){0,2}$/u;
/** A first cell may be a name if all cells below it have one of these traits, and it does not. */
const TRAITS = [
  /\d/,
  /[?？]$/,
  /^\p{Ll}/u,
  /[^\P{L}\p{sc=Latin}]/u,
  { test: hasCloze },
  /(\S+\s+){4}\S/,
];

/** The meaning of a cell as a column name, if it has one. Synonyms have the same meaning. */
function columnMeaning(cell: string, hints: ParseOptions): string | undefined {
  const name = normalizeName(cell);
  if (name.length > 60) return undefined;
  const side = sideOf(name);
  if (side !== undefined) return `side ${side}`;
  const isKnown =
    hints.columns?.some((given) => normalizeName(given) === name) ||
    typeof roleOf(name, hints) === 'string' ||
    // Fields called A or B count only in the chosen note type.
    (isFieldName(name, hints) && (hints.hasType || name.length > 1));
  return isKnown ? name : languageCode(name);
}

/** Whether a row names its columns: half of its cells are names, and two differ (or its only cell is one). */
export function isHeader(cells: readonly string[], hints: ParseOptions): boolean {
  const names = cells.filter(isFilled);
  const meanings = names.map((name) => columnMeaning(name, hints)).filter(Boolean);
  // Two fields of the chosen type are two names, even if they are synonyms.
  const fields = hints.hasType ? names.filter((name) => isFieldName(name, hints)) : [];
  const distinct = Math.max(new Set(meanings).size, new Set(fields).size);
  return distinct >= Math.min(2, names.length || 1) && meanings.length * 2 >= names.length;
}

/** Whether a row looks enough like a header that the caller must decide. */
function mayBeHeader({ cells }: TableRow, below: TableRow[], hints: ParseOptions): boolean {
  const names = unrepeatedCells(cells, below[0]).filter(isFilled);
  if (below.length === 0 || names.length < 2) return false;
  if (names.some((name) => name.length > 40 || /[?？]/.test(name) || hasCloze(name))) return false;

  const meanings = names.map((name) => (name.length > 1 ? columnMeaning(name, hints) : undefined));
  // `question, pregunta` is a word and its translation.
  if (meanings.every(Boolean)) return false;
  if (meanings.some((meaning, at) => meaning && meaning !== (at === 0 ? 'side 1' : 'side 0')))
    return true;
  // As in `Term (Spanish)`, `Correct answer` or `Field 1`.
  const hasNamingWord = (name: string): boolean =>
    /^(col|field)\D*\d$/i.test(name) ||
    (!/\d|(\S+\s+){3}/.test(name) &&
      name
        .split(/\P{L}+/u)
        .some((word) => word.length > 1 && (isCommonSubject(word) || columnMeaning(word, hints))));
  if (names.every(hasNamingWord) && !below[0]?.cells.every(hasNamingWord)) return true;

  const lacksTrait = (name: string, column: number): boolean =>
    TRAITS.some(
      (trait) => !trait.test(name) && below.every((row) => trait.test(row.cells[column] ?? '')),
    );
  return below.length > 1 && names.every((name) => NAME.test(name)) && cells.some(lacksTrait);
}

/** Drops the cells that the next row repeats: `English,Spanish,dog,perro` is no header. */
function unrepeatedCells(cells: string[], next: TableRow | undefined): string[] {
  const own = cells.filter((cell, column) => cell !== next?.cells[column]);
  return own.length > 1 && cells.length - own.length > 1 ? own : cells;
}

/** Splits a table into its title, header and data rows. Throws if the header is in doubt. */
export function splitHeader(
  records: TableRow[],
  hints: ParseOptions,
): { title: TableRow[]; header?: string[]; data: TableRow[] } {
  const isWide = usualWidth(records).width > 1;
  const isFull = ({ cells }: TableRow): boolean => cells.filter(isFilled).length > Number(isWide);
  const rows = records.slice(0, MAX_TITLE_ROWS);
  const first = Math.max(rows.findIndex(isFull), 0);
  const headerAt = hints.header === false ? -1 : findHeader();

  // Without a header, a title is set off by an empty row.
  const above = records.slice(0, first);
  const hasNote = above.some(({ cells }) => hasCloze(cells[0] ?? ''));
  const start = headerAt >= 0 ? headerAt : hasNote ? 0 : above.findLastIndex(isBlankRow) + 1;
  return {
    title: records.slice(0, start).filter((record) => !isBlankRow(record)),
    header: records[headerAt]?.cells,
    data: records.slice(headerAt >= 0 ? start + 1 : start).filter((record) => !isBlankRow(record)),
  };

  function findHeader(): number {
    const named = rows.findIndex(
      (record, at) =>
        isFull(record) &&
        isHeader(unrepeatedCells(record.cells, rows[at + 1] ?? rows[at - 1]), hints),
    );
    const before = rows[named - 1];
    // Comments, or rows of "key, value" and then an empty one, can stand above a header.
    const isSetOff = before && (isBlankRow(before) || before.cells[0]?.startsWith('#'));
    if (named === first || isSetOff) return named;
    if (hints.header) return isWide && named >= 0 ? named : first;

    const candidate = rows[first];
    const below = records.slice(first + 1, first + COMPARED_ROWS).filter(isFull);
    if (candidate?.isBold && below.length > 0 && !below.some(({ isBold }) => isBold)) return first;
    const later = isWide && rows[named]?.cells.every((cell) => cell.length > 1) && rows[named];
    const doubtful = candidate && mayBeHeader(candidate, below, hints) ? candidate : later;
    if (!doubtful) return -1;
    throw invalid(
      `Line ${doubtful.line} could be a header or a note. ${describeColumns(doubtful)}`,
      'Pass header: true if it names the columns, or header: false if it is a note.',
    );
  }
}
