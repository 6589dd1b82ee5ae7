// A PDF holds placed characters. This makes lines of them, in the order in which the file draws them.
import { joinRuns, type Run } from '../runs';
import { BREAKING_HYPHEN, type Glyph } from './glyphs';
import { type Cell, type Line, withRowsJoined } from './tables';

// Distances are in units of the font's size.
const CELL_GAP = 2.2;
const SCRIPT_SIZE = 0.9;
const LEAST_RISE = 0.15;
const LEAST_DROP = 0.06;
const FARTHEST_SCRIPT = 0.7;
const SPACE_AFTER_SCRIPT = 0.6;

const LEAST_COLUMN_LINES = 3;
/** In points: how far a column's lines may be indented. */
const INDENT = 30;

type StyledCell = Omit<Cell, 'text'> & { runs: Run[] };

export function textOf(glyphs: Glyph[]): string {
  const lines = linesOf(glyphs).map((cells) =>
    cells.map(({ runs, ...place }) => ({ ...place, text: joinRuns(runs).trim() })),
  );
  return withoutHyphenation(inColumns(withRowsJoined(lines)).join('\n')).toWellFormed();
}

function linesOf(glyphs: Glyph[]): StyledCell[][] {
  const lines: StyledCell[][] = [];
  /** The last glyph that was not a subscript or superscript. */
  let base: Glyph | undefined;
  let previousStyle: Run['style'];
  for (const [index, glyph] of glyphs.entries()) {
    const previous = glyphs[index - 1];
    const step = previous
      ? (glyph.along - previous.along) / Math.max(base?.size ?? 0, glyph.size)
      : 0;
    const nearBase = step > -1 && step < CELL_GAP ? base : undefined;
    const trailing = nearBase && scriptStyle(glyph, nearBase);
    const style = trailing ?? (isMassNumber(glyphs, index) ? 'sup' : undefined);
    // PDFium may take the step to or from a script for a new line.
    const staysOnLine =
      trailing || (previousStyle && nearBase && Math.abs(riseOf(glyph, nearBase)) < LEAST_DROP);
    if (!previous || (glyph.after === 'line' && !staysOnLine)) lines.push([]);

    const line = lines.at(-1) as StyledCell[];
    const isAfterBullet =
      line.length === 1 &&
      line[0]?.runs.length === 1 &&
      !/[\p{L}\p{N}]/u.test(previous?.text ?? '');
    if (line.length === 0 || (glyph.after && step > CELL_GAP && !isAfterBullet))
      line.push({ start: glyph.along, baseline: glyph.baseline, size: glyph.size, runs: [] });
    const { runs } = line.at(-1) as StyledCell;
    const hasSpace =
      glyph.after === 'space' || (glyph.after && !style && step > SPACE_AFTER_SCRIPT);
    if (hasSpace) runs.push({ text: ' ', style: style === previousStyle ? style : undefined });
    runs.push({ text: glyph.text, style });
    if (!style) base = glyph;
    previousStyle = style;
  }
  return lines;
}

function riseOf(glyph: Glyph, base: Glyph): number {
  return (glyph.baseline - base.baseline) / base.size;
}

function scriptStyle(glyph: Glyph, base: Glyph): Run['style'] {
  const rise = riseOf(glyph, base);
  // A bullet or an operator is often larger than the text, and off its baseline.
  if (!/[\p{L}\p{N})\]|′']/u.test(base.text) && glyph.after) return undefined;
  const isSmall = glyph.size <= SCRIPT_SIZE * base.size;
  const isShiftedDigit =
    /[\d+−-]/.test(glyph.text) && glyph.after !== 'space' && Math.abs(rise) > LEAST_RISE;
  if (!(isSmall || isShiftedDigit) || Math.abs(rise) > FARTHEST_SCRIPT) return undefined;
  return rise > LEAST_RISE ? 'sup' : rise < -LEAST_DROP ? 'sub' : undefined;
}

/** A small raised digit before its letter, as in ¹⁴C, where no text may come first. */
function isMassNumber(glyphs: Glyph[], index: number): boolean {
  const glyph = glyphs[index] as Glyph;
  if (!/\d/.test(glyph.text)) return false;
  const letter = glyphs
    .slice(index + 1, index + 5)
    .find(({ size }) => SCRIPT_SIZE * size >= glyph.size);
  return (
    !!letter &&
    letter.along > glyph.along &&
    letter.along - glyph.along < CELL_GAP * letter.size &&
    scriptStyle(glyph, letter) === 'sup'
  );
}

/**
 * Most programs draw one column after the other. Where a file draws across them line by line,
 * they are taken apart. Cells that are not running text stay side by side, as a table's row.
 */
function inColumns(lines: Line[]): string[] {
  const blocks: Line[][] = [];
  for (const line of lines) {
    const block = blocks.at(-1);
    const above = block?.at(-1);
    const isAligned =
      above?.length === line.length &&
      line.every(({ start }, index) => Math.abs(start - (above[index]?.start ?? 0)) < INDENT);
    if (block && isAligned) block.push(line);
    else blocks.push([line]);
  }
  return blocks.flatMap((block) => {
    const columns = (block[0] ?? []).map((_, index) =>
      block.map((line) => line[index]?.text ?? ''),
    );
    if (block.length >= LEAST_COLUMN_LINES && columns.every(isRunningText)) return columns.flat();
    return block.map((line) => line.map(({ text }) => text).join(' | '));
  });
}

/** Most of its lines are long, and many go on with the sentence of the line above, while some end one. */
function isRunningText(lines: string[]): boolean {
  const share = (pattern: RegExp): number =>
    lines.filter((line) => pattern.test(line)).length / lines.length;
  return share(/(\s\S+){3}/) > 0.6 && share(/^\p{Ll}/u) >= 0.4 && share(/[.!?](\s|$)/) > 0;
}

/** Joins words that were split at the end of a line, also in a table's cell. The hyphen stays if it looks like the word's own. */
function withoutHyphenation(text: string): string {
  const whole = text.toLowerCase();
  return text
    .replace(
      /(?<!\p{L})(\p{L}+)\u00ad([\n ])(\p{L}+)(\S*)( ?)/gu,
      (_, head: string, gap: string, tail: string, rest: string, space: string) => {
        const isCompound =
          /^.$|\p{Lu}$/u.test(head) ||
          /^\p{Lu}/u.test(tail) ||
          whole.includes(`${head}-${tail}`.toLowerCase());
        return `${head}${isCompound ? '-' : ''}${tail}${rest}${gap === '\n' ? gap : space}`;
      },
    )
    .replaceAll(BREAKING_HYPHEN, '-')
    .replaceAll('\n\n', '\n')
    .trim();
}
