import { MAX_CELLS, MAX_COLUMNS, MAX_ROWS, tooMany } from './limits';
import { MAX_RECORDS } from './records';
import type { Workbook } from './workbook';
import { type CellText, RichText } from './workbook-cells';

/** A cell as the file has it. Columns count from 0. */
export interface StoredCell {
  column: number;
  type?: string;
  style: number;
  /** Absent for a formula that was never calculated. */
  value?: string;
  inline?: CellText;
}

export interface Worksheet {
  /** Only those that hold something. */
  rows: { line: number; isHidden: boolean; cells: StoredCell[] }[];
  hiddenColumns: Set<number>;
  /** Cells that are merged down over several rows. */
  merged: { column: number; first: number; last: number }[];
  hasDrawings: boolean;
}

export const isTrue = (flag: string | undefined): boolean => flag === '1' || flag === 'true';

export async function readWorksheet(workbook: Workbook, part: string): Promise<Worksheet> {
  const sheet: Worksheet = { rows: [], hiddenColumns: new Set(), merged: [], hasDrawings: false };
  const inline = new RichText();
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
        cell = { column: r ? placeOf(r).column : cell.column + 1, type: t, style: Number(s ?? 0) };
        hasFormula = false;
      } else if (name === 'f') {
        hasFormula = true;
      } else if (name === 'v' && cell.type === 'str') {
        cell.value = '';
      } else if (name === 'col' && isTrue(hidden)) {
        for (let at = Math.max(Number(min), 1); at <= Math.min(Number(max), MAX_COLUMNS); at++)
          sheet.hiddenColumns.add(at - 1);
      } else if (name === 'mergeCell') {
        const [from, to] = ref.split(':').map(placeOf);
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
        if (cell.column >= MAX_COLUMNS) throw tooMany(MAX_COLUMNS, 'columns');
        // The empty cells to its left will take memory too.
        cellCount += Math.max(cell.column - (row.cells.at(-1)?.column ?? -1), 1);
        if (cellCount > MAX_CELLS) throw tooMany(MAX_CELLS, 'cells');
        if (row.cells.push(cell) === 1 && sheet.rows.push(row) > MAX_RECORDS)
          throw tooMany(MAX_ROWS, 'rows');
      }
    },
  });
  return sheet;
}

/** Of a reference such as `AB12`. */
function placeOf(reference: string): { column: number; line: number } {
  const letters = [...reference.replace(/[^A-Z]/g, '')];
  const number = letters.reduce((total, letter) => total * 26 + letter.charCodeAt(0) - 64, 0);
  return { column: number - 1, line: Number(reference.replace(/\D/g, '')) };
}
