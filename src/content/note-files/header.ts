import { invalid } from '@/core/failure';
import { hasCloze } from '../cloze';
import { isCommonSubject, languageNamed, plainName, sideOf } from './column-names';
import { describeColumns, isFieldName, roleOf } from './columns';
import type { Hints } from './parsed';
import { type Cells, isBlankRow, usualWidth } from './records';

const MAX_TITLE_ROWS = 10;
const COMPARED_ROWS = 50;
/** A cell that could be a column's name: a few words, with no digit or punctuation. */
const NAME = /^[\p{L}\p{M}_]{2,20}(?: [\p{L}\p{M}]{1,20}){0,2}$/u;
/** What all of a column's cells can have in common, while its name lacks it. */
const TRAITS = [
  /\d/,
  /[?？]$/,
  /^\p{Ll}/u,
  /[^\P{L}\p{sc=Latin}]/u,
  { test: hasCloze },
  /(\S+\s+){4}\S/,
];

/** What a cell would stand for as a column's name. Synonyms give the same text. */
function meaningOf(cell: string, hints: Hints): string | undefined {
  const name = plainName(cell);
  if (name.length > 60) return undefined;
  const side = sideOf(name);
  if (side !== undefined) return `side ${side}`;
  const isKnown =
    hints.columns?.some((given) => plainName(given) === name) ||
    typeof roleOf(name, hints) === 'string' ||
    // Some note type or other has fields called A and B.
    (isFieldName(name, hints) && (hints.hasType || name.length > 1));
  return isKnown ? name : languageNamed(name);
}

/** Whether a row names its columns: half of its cells do, and at least two, or its only one. */
export function isHeader(cells: readonly string[], hints: Hints): boolean {
  const names = cells.filter((cell) => cell.trim());
  const meanings = names.map((name) => meaningOf(name, hints)).filter(Boolean);
  // Two fields of the chosen type are two names, even if they are synonyms.
  const fields = hints.hasType ? names.filter((name) => isFieldName(name, hints)) : [];
  const distinct = Math.max(new Set(meanings).size, new Set(fields).size);
  return distinct >= Math.min(2, names.length || 1) && meanings.length * 2 >= names.length;
}

/** Whether a row that is no certain header looks enough like one to ask. */
function mayBeHeader({ cells }: Cells, below: Cells[], hints: Hints): boolean {
  const names = ownCells({ cells }, below[0]).filter((cell) => cell.trim());
  if (below.length === 0 || names.length < 2) return false;
  if (names.some((name) => name.length > 40 || /[?？]/.test(name) || hasCloze(name))) return false;

  const meanings = names.map((name) => (name.length > 1 ? meaningOf(name, hints) : undefined));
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
        .some((word) => word.length > 1 && (isCommonSubject(word) || meaningOf(word, hints))));
  if (names.every(hasNamingWord) && !below[0]?.cells.every(hasNamingWord)) return true;

  const standsOut = (name: string, column: number): boolean =>
    TRAITS.some(
      (trait) => !trait.test(name) && below.every((row) => trait.test(row.cells[column] ?? '')),
    );
  return below.length > 1 && names.every((name) => NAME.test(name)) && cells.some(standsOut);
}

/** In `English,Spanish,dog,perro` above `English,Spanish,cat,gato`, the languages name no columns. */
function ownCells({ cells }: Pick<Cells, 'cells'>, next: Cells | undefined): string[] {
  const own = cells.filter((cell, column) => cell !== next?.cells[column]);
  return own.length > 1 && cells.length - own.length > 1 ? own : cells;
}

/** Parts a table into the rows of its title, its header and its notes. It refuses if in doubt. */
export function splitTop(
  records: Cells[],
  hints: Hints,
): { title: Cells[]; header?: string[]; data: Cells[] } {
  const isWide = usualWidth(records).width > 1;
  const isFull = ({ cells }: Cells): boolean =>
    cells.filter((cell) => cell.trim()).length > Number(isWide);
  const top = records.slice(0, MAX_TITLE_ROWS);
  const firstFull = Math.max(top.findIndex(isFull), 0);
  const headerAt = hints.header === false ? -1 : findHeader(top, firstFull);

  // Without a header, a title is set off by an empty row.
  const above = records.slice(0, firstFull);
  const hasNote = above.some(({ cells }) => hasCloze(cells[0] ?? ''));
  const start = headerAt >= 0 ? headerAt : hasNote ? 0 : above.findLastIndex(isBlankRow) + 1;
  return {
    title: records.slice(0, start).filter((record) => !isBlankRow(record)),
    header: records[headerAt]?.cells,
    data: records.slice(headerAt >= 0 ? start + 1 : start).filter((record) => !isBlankRow(record)),
  };

  function findHeader(rows: Cells[], first: number): number {
    const named = rows.findIndex(
      (record, at) =>
        isFull(record) && isHeader(ownCells(record, rows[at + 1] ?? rows[at - 1]), hints),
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
