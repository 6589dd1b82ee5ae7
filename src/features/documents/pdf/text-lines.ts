import { type Box, boxAround, shareWithin, type TextLine } from '@/features/pictures/picture';
import { WHOLE } from '../parsed-document';
import { BREAKING_HYPHEN, type Glyph, withGlyphs } from './glyphs';
import { boundsOf, type Point, projectionOf } from './images';
import { type Pdfium, results } from './pdfium';

// Distances are in units of the font's size.
/** Text after a wider gap is another line, such as the next label. */
const WIDEST_SPACE = 0.9;
/** A subscript or superscript is no farther from the baseline. */
const FARTHEST_SCRIPT = 0.7;
const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}]/u;

/** A glyph with its place in shares of the wanted part of the page. */
interface Placed extends Glyph {
  box: Box;
  font: TextLine['font'];
  /** Its length in the direction of its text, in points. */
  length: number;
}

/** The text in a part of a page, in shares of that part. A line ends at any wide gap. */
export function textLinesOf(pdfium: Pdfium, page: number, part: Box): TextLine[] {
  const glyphs = withGlyphs(pdfium, page, (all, textPage) =>
    all.map(placer(pdfium, page, textPage, part)),
  );
  const shown = glyphs.filter(({ box }) => shareWithin(box, WHOLE) > 0);
  const words = runsOf(
    shown,
    (glyph, last) => glyph.after !== 'space' && isBeside([glyph], [last]),
  );
  return runsOf(words, isBeside)
    .map(inReadingOrder)
    .map((words) => ({
      words: words.map((word) => ({
        text: word.map(({ text }) => (text === BREAKING_HYPHEN ? '-' : text)).join(''),
        box: boxAround(word.map(({ box }) => box)),
      })),
      font: words.flat().reduce((a, b) => (b.size > a.size ? b : a)).font,
    }));
}

function runsOf<T>(items: T[], continues: (item: T, last: T) => boolean): T[][] {
  const runs: T[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && continues(item, run.at(-1) as T)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** On either side, since text may run from right to left. */
function isBeside(some: Placed[], others: Placed[]): boolean {
  return some.some((a) =>
    others.some((b) => {
      const size = Math.max(a.size, b.size);
      const gap = Math.max(a.along - b.along - b.length, b.along - a.along - a.length);
      return (
        gap < WIDEST_SPACE * size && Math.abs(a.baseline - b.baseline) < FARTHEST_SCRIPT * size
      );
    }),
  );
}

/** PDFium turns the letters of a right-to-left word around, but not always the words of a line. */
function inReadingOrder(words: Placed[][]): Placed[][] {
  if (!words.every((word) => word.some(({ text }) => RIGHT_TO_LEFT.test(text)))) return words;
  return words.toSorted(([a], [b]) => (b?.along ?? 0) - (a?.along ?? 0));
}

function placer(
  pdfium: Pdfium,
  page: number,
  textPage: number,
  part: Box,
): (glyph: Glyph) => Placed {
  const { scratch } = pdfium;
  const project = projectionOf(pdfium, page);
  const inPart = (...points: Point[]): Box => {
    const { left, top, width, height } = boundsOf(points.map(project));
    return {
      left: (left - part.left) / part.width,
      top: (top - part.top) / part.height,
      width: width / part.width,
      height: height / part.height,
    };
  };
  return (glyph) => {
    const { index, size } = glyph;
    pdfium._FPDFText_GetCharBox(textPage, index, scratch, scratch + 8, scratch + 16, scratch + 24);
    const [left = 0, right = 0, bottom = 0, top = 0] = results(pdfium, Float64Array, 4);
    pdfium._FPDFText_GetCharOrigin(textPage, index, scratch, scratch + 8);
    const [x = 0, y = 0] = results(pdfium, Float64Array, 2);
    pdfium._FPDFText_GetMatrix(textPage, index, scratch);
    const [a = 1, b = 0] = results(pdfium, Float32Array, 2);
    const [across, up] = [a / (Math.hypot(a, b) || 1), b / (Math.hypot(a, b) || 1)];

    const step = inPart([x, y], [x + size * across, y + size * up]);
    const rise = inPart([x, y], [x - size * up, y + size * across]);
    const isLevel = step.height < 0.05 * rise.height;
    return {
      ...glyph,
      box: inPart([left, top], [right, bottom]),
      font: isLevel ? { size: rise.height, baseline: step.top } : undefined,
      length: Math.abs((right - left) * across) + Math.abs((top - bottom) * up),
    };
  };
}
