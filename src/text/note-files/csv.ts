import { hasCloze } from '../cloze';
import { readAnkiHeaders } from './anki-headers';
import { parseAnkiText } from './anki-text';
import { unescapeFormula } from './formulas';
import { type ParseOptions, MARKDOWN_FORMS, type ParsedFile, type Row } from './parsed';
import { readRecords } from './records';
import { checkSeparator, findSeparator, parseSeparator, separatorName } from './separator';
import { parseTable, refuseOneColumn } from './table';

/** Excel reads and writes this first line. */
const EXCEL_SEPARATOR = /^"?sep=(.)"?[\t;,]*\n/i;
/** No text contains it, so each line is one cell. */
const NO_SEPARATOR = '\x1f';

/** CSV and TSV, with Anki's headers or without. */
export function parseCsv(source: string, hints: ParseOptions): ParsedFile {
  const [excelLine = '', declared] = EXCEL_SEPARATOR.exec(source) ?? [];
  const text = excelLine ? source.slice(excelLine.length - 1) : source;
  const headers = readAnkiHeaders(text);
  const named = hints.separator ?? headers?.values.get('separator') ?? declared;
  const separator = named ? parseSeparator(named) : findSeparator(headers?.body ?? text, hints);
  if (headers && named && !hints.separator) checkSeparator(headers.body, parseSeparator(named));

  const parsed = headers
    ? parseAnkiText(headers, separator ?? NO_SEPARATOR, hints)
    : parsePlain(text, separator ?? NO_SEPARATOR, hints);
  // Anki's format allows a lone column, but a spreadsheet may have saved the file with another separator.
  const isLoneColumn = headers && named && !parsed.rows.every(holdsSeparator);
  if (!isLoneColumn)
    refuseOneColumn(parsed, `Pass separator, as in " - ", or type. ${MARKDOWN_FORMS}`, hints);
  parsed.detected = { separator: separator && separatorName(separator), ...parsed.detected };
  return parsed;
}

function parsePlain(text: string, separator: string, hints: ParseOptions): ParsedFile {
  const { records, problems } = readRecords(text, separator);
  for (const record of records)
    record.cells = record.cells.map((cell) => unescapeFormula(cell.trim()));
  const proseLines = findProseLines(text, separator);
  const rows = records.filter(({ line }) => !proseLines.includes(line));
  const parsed = parseTable(rows, hints);
  parsed.unusedLines.push(...proseLines);
  return { ...parsed, problems: [...problems, ...parsed.problems] };
}

/** The line numbers of a sentence above or below the rows, whose commas are not separators. */
function findProseLines(text: string, separator: string): number[] {
  if (separator !== ',' || !text.includes('\n\n')) return [];
  const lines = text.trimEnd().split('\n');
  const first = lines.findIndex(Boolean);
  const isRow = (line = ''): boolean => /,\S|"|[.?!], /.test(line) || hasCloze(line);
  const isProse = (at: number, beside: number): boolean =>
    lines[beside] === '' && /^[^,]*, .*[.:!?]$/.test(lines[at] ?? '') && !isRow(lines[at]);
  const between = lines.slice(first + 1, -1).filter(Boolean);
  if (between.length === 0 || !between.every(isRow)) return [];
  return [
    ...(isProse(first, first + 1) ? [first + 1] : []),
    ...(isProse(lines.length - 1, lines.length - 2) ? [lines.length] : []),
  ];
}

function holdsSeparator({ fields: [first] }: Row): boolean {
  return /\t|[,|](?! )|(?<!&#?\w+);/.test(first?.text ?? '');
}
