import { Failure, invalid, messageOf } from '@/core/failure';
import { listSome } from '@/core/lists';
import { matchName, suggest } from '../names';
import { MAX_CELLS, MAX_ROWS, tooMany } from './limits';
import type { Hints, Parsed } from './parsed';
import type { Cells } from './records';
import { parseTable, requireBacks } from './table';
import { Workbook } from './workbook';
import {
  type CellText,
  displayed,
  readStyles,
  RichText,
  type Style,
  unescaped,
} from './workbook-cells';
import { isTrue, readWorksheet, type StoredCell, type Worksheet } from './worksheet';

/** As much as a text file may hold. One long string can fill any number of cells. */
const MAX_CHARACTERS = 50_000_000;

/** What a sheet's cells refer to. */
interface Shared {
  strings: CellText[];
  styles: Style[];
  countsFrom1904: boolean;
}

/** One sheet of an Excel workbook, as it is displayed. A note's `line` is its row number. */
export async function parseXlsx(bytes: Buffer, hints: Hints): Promise<Parsed> {
  try {
    return await parseWorkbook(await Workbook.open(bytes), hints);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw invalid(
      `This is not a readable .xlsx workbook: ${messageOf(error)}`,
      'Save it again as .xlsx with no password, or as CSV.',
    );
  }
}

async function parseWorkbook(workbook: Workbook, hints: Hints): Promise<Parsed> {
  const main = (await workbook.relationsOf('')).find(({ type }) => type === 'officeDocument');
  const relations = await workbook.relationsOf(main?.part ?? 'xl/workbook.xml');
  const sheets: { name: string; part: string; isHidden: boolean }[] = [];
  const shared: Shared = { strings: [], styles: [], countsFrom1904: false };
  await workbook.read(main?.part ?? 'xl/workbook.xml', {
    open(element, { name = '', id, state = 'visible', date1904 }) {
      if (element === 'workbookPr') shared.countsFrom1904 ||= isTrue(date1904);
      const target = element === 'sheet' ? relations.find((to) => to.id === id) : undefined;
      if (target?.type === 'worksheet')
        sheets.push({ name, part: target.part, isHidden: state !== 'visible' });
    },
  });

  const { name, part } = chooseSheet(sheets, hints.sheet);
  // The sheet comes first, so that one with too many rows is refused before its strings are read.
  const sheet = await readWorksheet(workbook, part);
  for (const { type, part } of relations) {
    if (type === 'styles') shared.styles = await readStyles(workbook, part);
    if (type === 'sharedStrings') shared.strings = await readStrings(workbook, part);
  }

  const hiddenColumns = new Set<number>();
  const records = recordsOf(sheet, (cell) => {
    if (hints.columns || !sheet.hiddenColumns.has(cell.column)) return contentOf(cell, shared);
    hiddenColumns.add(cell.column + 1);
    return { text: '' };
  });
  if (hints.format === 'text') for (const record of records) delete record.html;
  const parsed = parseTable(records, hints);
  const others = sheets.map((other) => other.name).filter((other) => other !== name);
  const otherSheets = others.length > 0 ? `Pass sheet for one of: ${listSome(others)}.` : '';
  if (parsed.rows.length > MAX_ROWS) throw tooMany(MAX_ROWS, 'rows');
  if (records.length === 0) throw invalid(`The sheet "${name}" is empty.`, otherSheets);
  requireBacks(parsed, otherSheets, hints);

  const hiddenRows = sheet.rows.filter(({ isHidden }) => isHidden).map(({ line }) => line);
  const warnings = [
    !hints.sheet && otherSheets && `Only the sheet "${name}" was read. ${otherSheets}`,
    hiddenRows.length > 0 && `Hidden rows were left out: ${listSome(hiddenRows)}.`,
    hiddenColumns.size > 0 &&
      `Hidden columns were left out: ${listSome([...hiddenColumns])}. To take them, pass columns.`,
    sheet.hasDrawings && 'Any pictures that lie on the sheet were left out.',
  ];
  return {
    ...parsed,
    unusedLines: [...parsed.unusedLines, ...hiddenRows],
    detected: { type: 'xlsx', sheet: name, ...parsed.detected },
    warnings: warnings.filter((warning): warning is string => !!warning),
  };
}

/** By its name or its number, or else the first that is shown. */
function chooseSheet<S extends { name: string; isHidden: boolean }>(
  sheets: S[],
  wanted: string | undefined,
): S {
  const shown = sheets.filter(({ isHidden }) => !isHidden);
  if (!shown[0]) throw new Error('it has no sheet.');
  if (wanted === undefined) return shown[0];
  const names = sheets.map(({ name }) => name);
  const sheet = sheets[names.indexOf(matchName(wanted, names) ?? '')] ?? shown[Number(wanted) - 1];
  if (sheet) return sheet;
  throw new Failure('notFound', `There is no sheet "${wanted}".`, suggest(wanted, names));
}

async function readStrings(workbook: Workbook, part: string): Promise<CellText[]> {
  const strings: CellText[] = [];
  const string = new RichText();
  await workbook.read(part, {
    open: (...element) => string.open(...element),
    text: (...text) => string.text(...text),
    close(name) {
      if (name === 'si' && strings.push(string.take()) > MAX_CELLS)
        throw tooMany(MAX_CELLS, 'cells');
    },
  });
  return strings;
}

type Content = CellText & { error?: string; isBold?: boolean };

function contentOf({ type, style, value, inline }: StoredCell, shared: Shared): Content {
  const { pattern, isBold } = shared.styles[style] ?? {};
  if (inline) return { ...inline, isBold };
  if (value === undefined) {
    const error = 'A formula has no value yet. Open the file in a spreadsheet, and save it again.';
    return { text: '=', error };
  }
  if (type === 'e') return { text: value, error: `A cell shows the error ${value}.` };
  if (type === 'b') return { text: isTrue(value) ? 'TRUE' : 'FALSE', isBold };
  if (type === 'str') return { text: unescaped(value), isBold };
  if (type !== 's') return { text: displayed(value, pattern, shared.countsFrom1904), isBold };
  const string = shared.strings[Number(value)];
  if (!string) throw new Error('the text of a cell is missing.');
  return { ...string, isBold };
}

/** The rows that are shown, with an empty record for each gap between them. */
function recordsOf(sheet: Worksheet, read: (cell: StoredCell) => Content): Cells[] {
  const records: Cells[] = [];
  const mergeEnds = new Map(sheet.merged.map((to) => [`${to.first} ${to.column}`, to.last]));
  let reaching: { cell: StoredCell; last: number }[] = [];
  let [characters, previous] = [0, 0];
  for (const { line, isHidden, cells: own } of sheet.rows) {
    // A cell that is merged down, such as a chapter beside its words, belongs to each of those rows.
    reaching = reaching.filter(({ last }) => last >= line);
    const stored = [...own, ...reaching.map(({ cell }) => cell)];
    for (const cell of mergeEnds.size > 0 ? own : []) {
      const last = mergeEnds.get(`${line} ${cell.column}`);
      if (last) reaching.push({ cell, last });
    }
    if (line > previous + 1) records.push({ line: previous + 1, cells: [] });
    previous = line;
    if (isHidden) continue;

    const contents: (Content | undefined)[] = [];
    for (const cell of stored) contents[cell.column] = read(cell);
    const cells = Array.from(contents, (content) => content?.text.trim() ?? '');
    characters += cells.reduce((total, text) => total + text.length + 1, 0);
    if (characters > MAX_CHARACTERS) throw tooMany(MAX_CHARACTERS, 'characters');
    records.push({
      line,
      cells,
      html: contents.map((content) => content?.html),
      errors: contents.map((content) => content?.error),
      isBold: contents.every((content) => content?.isBold || !content?.text),
    });
  }
  return padded(records);
}

/** A sheet does not store the empty cells at the end of a row. Its columns are those that any row uses. */
function padded(records: Cells[]): Cells[] {
  const width = records.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  if (width * records.length > MAX_CELLS) throw tooMany(MAX_CELLS, 'cells');
  for (const { cells } of records) cells.push(...Array<string>(width - cells.length).fill(''));
  return records;
}
