import { Failure, invalid, messageOf } from '@/core/failure';
import { listSome } from '@/core/lists';
import { matchName, suggest } from '../names';
import { checkLimit } from './limits';
import type { ParseOptions, ParsedFile } from './parsed';
import type { TableRow } from './records';
import { parseTable, refuseOneColumn } from './table';
import { isTrue, OfficeFile } from '../office-file';
import { type CellText, readCell, readShared, type StoredCell } from './workbook-cells';
import { readWorksheet, type Worksheet } from './worksheet';

interface Sheet {
  name: string;
  part: string;
  isHidden: boolean;
}

/** One sheet of an Excel workbook, as it is displayed. A note's `line` is its row number. */
export async function parseXlsx(bytes: Buffer, hints: ParseOptions): Promise<ParsedFile> {
  try {
    return await parseWorkbook(await OfficeFile.open(bytes), hints);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw invalid(
      `This is not a readable .xlsx workbook: ${messageOf(error)}`,
      'Save it again as .xlsx with no password, or as CSV.',
    );
  }
}

async function parseWorkbook(workbook: OfficeFile, hints: ParseOptions): Promise<ParsedFile> {
  const root = await workbook.relationsOf('');
  const main = root.find(({ type }) => type === 'officeDocument')?.part ?? 'xl/workbook.xml';
  const relations = await workbook.relationsOf(main);
  const sheets: Sheet[] = [];
  let is1904 = false;
  await workbook.read(main, {
    open(element, { name = '', id, state = 'visible', date1904 }) {
      if (element === 'workbookPr') is1904 ||= isTrue(date1904);
      const target = element === 'sheet' ? relations.find((to) => to.id === id) : undefined;
      if (target?.type === 'worksheet')
        sheets.push({ name, part: target.part, isHidden: state !== 'visible' });
    },
  });

  const { name, part } = chooseSheet(sheets, hints.sheet);
  // The sheet comes first, so that one with too many rows is refused before its strings are read.
  const sheet = await readWorksheet(workbook, part);
  const shared = await readShared(workbook, relations);

  const hiddenColumns = new Set<number>();
  const records = visibleRecords(sheet, (cell) => {
    if (hints.columns || !sheet.hiddenColumns.has(cell.column))
      return readCell(cell, shared, is1904);
    hiddenColumns.add(cell.column + 1);
    return { text: '' };
  });
  if (hints.format === 'text') for (const record of records) delete record.html;
  const parsed = parseTable(records, hints);
  const others = sheets.map((other) => other.name).filter((other) => other !== name);
  const otherSheets = others.length > 0 ? `Pass sheet for one of: ${listSome(others)}.` : '';
  checkLimit('rows', parsed.rows.length);
  if (records.length === 0) throw invalid(`The sheet "${name}" is empty.`, otherSheets);
  refuseOneColumn(parsed, otherSheets, hints);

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

/** The sheet with this name or number, or else the first visible one. */
function chooseSheet(sheets: Sheet[], wanted: string | undefined): Sheet {
  const shown = sheets.filter(({ isHidden }) => !isHidden);
  if (!shown[0]) throw new Error('it has no sheet.');
  if (wanted === undefined) return shown[0];
  const names = sheets.map(({ name }) => name);
  const sheet = sheets[names.indexOf(matchName(wanted, names) ?? '')] ?? shown[Number(wanted) - 1];
  if (sheet) return sheet;
  throw new Failure('notFound', `There is no sheet "${wanted}".`, suggest(wanted, names));
}

/** The rows that are shown, with an empty record for each gap between them. */
function visibleRecords(sheet: Worksheet, read: (cell: StoredCell) => CellText): TableRow[] {
  const records: TableRow[] = [];
  const mergeEnds = new Map(sheet.merged.map((to) => [`${to.first} ${to.column}`, to.last]));
  let mergedDown: { cell: StoredCell; last: number }[] = [];
  let [characters, previous] = [0, 0];
  for (const { line, isHidden, cells: own } of sheet.rows) {
    // A cell that is merged down, such as a chapter beside its words, belongs to each of those rows.
    mergedDown = mergedDown.filter(({ last }) => last >= line);
    const stored = [...own, ...mergedDown.map(({ cell }) => cell)];
    for (const cell of mergeEnds.size > 0 ? own : []) {
      const last = mergeEnds.get(`${line} ${cell.column}`);
      if (last) mergedDown.push({ cell, last });
    }
    if (line > previous + 1) records.push({ line: previous + 1, cells: [] });
    previous = line;
    if (isHidden) continue;

    const contents: (CellText | undefined)[] = [];
    for (const cell of stored) contents[cell.column] = read(cell);
    const cells = Array.from(contents, (content) => content?.text.trim() ?? '');
    characters += cells.reduce((total, text) => total + text.length + 1, 0);
    checkLimit('characters', characters);
    records.push({
      line,
      cells,
      html: contents.map((content) => content?.html),
      errors: contents.map((content) => content?.error),
      isBold: contents.every((content) => content?.isBold || !content?.text),
    });
  }
  // A sheet does not store the empty cells at the end of a row.
  const width = records.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  checkLimit('cells', width * records.length);
  for (const { cells } of records) cells.push(...Array<string>(width - cells.length).fill(''));
  return records;
}
