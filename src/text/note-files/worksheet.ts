import { checkLimit, LIMITS, TOP_ROWS } from './limits';
import { isTrue, type OfficeFile } from '../office-file';
import { richText, type StoredCell } from './workbook-cells';

export interface Worksheet {
  /** Only the rows that are not empty. */
  rows: { line: number; isHidden: boolean; cells: StoredCell[] }[];
  hiddenColumns: Set<number>;
  /** Cells that are merged down over several rows. */
  merged: { column: number; first: number; last: number }[];
  hasDrawings: boolean;
}

export async function readWorksheet(workbook: OfficeFile, part: string): Promise<Worksheet> {
  const sheet: Worksheet = { rows: [], hiddenColumns: new Set(), merged: [], hasDrawings: false };
  const inline = richText();
  let row: Worksheet['rows'][number] = { line: 0, isHidden: false, cells: [] };
  let cell: StoredCell = { column: -1, style: 0 };
  let [hasFormula, cellCount] = [false, 0];

  await workbook.read(part, {
    open(name, attributes, parent) {
      const { r, t, s, hidden, min, max, ref = '' } = attributes;
      if (name === 'row' && parent === 'sheetData') {
        row = { line: Number(r ?? row.line + 1), isHidden: isTrue(hidden), cells: [] };
        cell = { column: -1, style: 0 };
      } else if (name === 'c') {
        const column = r ? parseReference(r).column : cell.column + 1;
        cell = { column, type: t, style: Number(s ?? 0) };
        hasFormula = false;
      } else if (name === 'f') {
        hasFormula = true;
      } else if (name === 'v' && cell.type === 'str') {
        cell.value = '';
      } else if (name === 'col' && isTrue(hidden)) {
        for (let at = Math.max(Number(min), 1); at <= Math.min(Number(max), LIMITS.columns); at++)
          sheet.hiddenColumns.add(at - 1);
      } else if (name === 'mergeCell') {
        const [from, to] = ref.split(':').map(parseReference);
        if (from && to && to.line > from.line)
          sheet.merged.push({ column: from.column, first: from.line, last: to.line });
      } else if (name === 'drawing') {
        sheet.hasDrawings = true;
      } else {
        inline.open(name, attributes, parent);
      }
    },
    text(text, element, parent) {
      if (element === 'v') cell.value = (cell.value ?? '') + text;
      else inline.text(text, element, parent);
    },
    close(name) {
      if (name === 'is') cell.inline = inline.take();
      if (name === 'c' && (cell.value || cell.inline?.text || (hasFormula && cell.value !== ''))) {
        checkLimit('columns', cell.column + 1);
        // The empty cells to its left will take memory too.
        cellCount += Math.max(cell.column - (row.cells.at(-1)?.column ?? -1), 1);
        checkLimit('cells', cellCount);
        if (row.cells.push(cell) === 1) checkLimit('rows', sheet.rows.push(row) - TOP_ROWS);
      }
    },
  });
  return sheet;
}

/** Reads a reference such as `AB12`. */
function parseReference(reference: string): { column: number; line: number } {
  const letters = [...reference.replace(/[^A-Z]/g, '')];
  const number = letters.reduce((total, letter) => total * 26 + letter.charCodeAt(0) - 64, 0);
  return { column: number - 1, line: Number(reference.replace(/\D/g, '')) };
}
