import { hasCloze } from '../cloze';
import { readAnkiHeaders } from './anki-headers';
import { parseAnkiText } from './anki-text';
import { restoreFormula } from './formulas';
import { type Hints, MARKDOWN_FORMS, type Parsed, type Row } from './parsed';
import { recordsOf } from './records';
import { findSeparator, nameOfSeparator, NO_SEPARATOR, separatorNamed } from './separator';
import { parseTable, requireBacks } from './table';

/** Excel reads and writes this first line. */
const EXCEL_SEPARATOR = /^"?sep=(.)"?[\t;,]*\n/i;

/** CSV and TSV, with Anki's headers or without. */
export function parseCsv(source: string, hints: Hints): Parsed {
  const [excelLine = '', declared] = EXCEL_SEPARATOR.exec(source) ?? [];
  const text = excelLine ? source.slice(excelLine.length - 1) : source;
  const headers = readAnkiHeaders(text);
  const named = hints.separator ?? headers?.values.get('separator') ?? declared;
  const separator = named ? separatorNamed(named) : findSeparator(headers?.body ?? text, hints);

  const parsed = headers
    ? parseAnkiText(headers, separator ?? NO_SEPARATOR, hints)
    : parsePlain(text, separator ?? NO_SEPARATOR, hints);
  // Anki's format allows a lone column, but a spreadsheet may have saved the file with another separator.
  const isLoneColumn = headers && named && !parsed.rows.every(holdsSeparator);
  if (!isLoneColumn)
    requireBacks(parsed, `Pass separator, as in " - ", or type. ${MARKDOWN_FORMS}`, hints);
  parsed.detected = { separator: separator && nameOfSeparator(separator), ...parsed.detected };
  return parsed;
}

function parsePlain(text: string, separator: string, hints: Hints): Parsed {
  const { records, problems } = recordsOf(text, separator);
  for (const record of records)
    record.cells = record.cells.map((cell) => restoreFormula(cell.trim()));
  const remarks = remarksIn(text, separator);
  const parsed = parseTable(
    records.filter(({ line }) => !remarks.includes(line)),
    hints,
  );
  return {
    ...parsed,
    problems: [...problems, ...parsed.problems],
    unusedLines: [...parsed.unusedLines, ...remarks],
  };
}

/** The sentences that are set off above and below the rows, and whose commas only look like separators. */
function remarksIn(text: string, separator: string): number[] {
  if (separator !== ',' || !text.includes('\n\n')) return [];
  const lines = text.trimEnd().split('\n');
  const first = lines.findIndex(Boolean);
  const isRow = (line = ''): boolean => /,\S|"|[.?!], /.test(line) || hasCloze(line);
  const isRemark = (at: number, beside: number): boolean =>
    lines[beside] === '' && /^[^,]*, .*[.:!?]$/.test(lines[at] ?? '') && !isRow(lines[at]);
  const between = lines.slice(first + 1, -1).filter(Boolean);
  if (between.length === 0 || !between.every(isRow)) return [];
  return [
    ...(isRemark(first, first + 1) ? [first + 1] : []),
    ...(isRemark(lines.length - 1, lines.length - 2) ? [lines.length] : []),
  ];
}

function holdsSeparator({ fields: [first] }: Row): boolean {
  return /\t|[,|](?! )|(?<!&#?\w+);/.test(first?.text ?? '');
}
