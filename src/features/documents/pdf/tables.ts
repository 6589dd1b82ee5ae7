// A PDF does not mark its tables. They show as lines of several cells, which start at the same places.

/** In points: cells that start this near each other are in one column. */
const SAME_COLUMN = 2;
/** In units of the font's size: the farthest step down to a cell's next line. */
const LINE_STEP = 1.6;
const MOST_LINES_OF_A_CELL = 8;

/** A line's text up to a wide gap. */
export interface Cell {
  start: number;
  baseline: number;
  size: number;
  text: string;
}

export type Line = Cell[];

const isSameColumn = (a: Cell, b: Cell): boolean => Math.abs(a.start - b.start) < SAME_COLUMN;

/** Makes one line of each row below a line of several cells, although some cells wrap or are empty. */
export function withRowsJoined(lines: Line[]): Line[] {
  const joined: Line[] = [];
  for (let at = 0; at < lines.length;) {
    const above = joined.at(-1) ?? [];
    const row = above.length > 1 ? rowAt(lines, at, above) : undefined;
    joined.push(row?.cells ?? (lines[at] as Line));
    at += row?.lineCount ?? 1;
  }
  return joined;
}

/** The row that begins at this line, if its cells are in these columns. A program draws a row cell by cell. */
function rowAt(
  lines: Line[],
  first: number,
  columns: Line,
): { cells: Line; lineCount: number } | undefined {
  const parts = columns.map((): Cell[] => []);
  let [column, previous, lineCount] = [-1, lines[first]?.[0] as Cell, 0];
  for (let line; (line = lines[first + lineCount]); lineCount++) {
    const places = line.map((cell) => columns.findIndex((other) => isSameColumn(cell, other)));
    const [cell, place] = [line[0] as Cell, places[0] as number];
    const drop = (previous.baseline - cell.baseline) / cell.size;
    const wraps = place === column && drop > 0 && drop < LINE_STEP;
    if (places.includes(-1) || !(wraps || place > column)) break;
    line.forEach((part, index) => parts[places[index] as number]?.push(part));
    [column, previous] = [places.at(-1) as number, line.at(-1) as Cell];
  }
  const isRow =
    parts.filter(({ length }) => length > 0).length > 1 &&
    parts.every(({ length }) => length <= MOST_LINES_OF_A_CELL);
  if (!isRow) return undefined;
  const cells = columns.map((cell, index) => ({
    ...cell,
    text: (parts[index] ?? []).map(({ text }) => text).join(' '),
  }));
  return { cells, lineCount };
}
