// Tesseract looks for text as on a printed page: one ink, one paper and no drawing. A diagram's labels are
// found here instead, as rows of letter-sized blobs that keep their shape over several levels of grey.
import { groupBy } from '@/core/lists';
import { type Box, boxAround, type GreyPicture, overlap } from '@/features/pictures/picture';
import { type Blob, blobsOf, type Ink, isInk } from './blobs';

const LEVELS = Array.from({ length: 12 }, (_, step) => 20 * (step + 1));
const [MIN_LETTER_PIXELS, MIN_ROW_PIXELS] = [5, 7];
/** As a share of the picture's longer side. */
const TALLEST_TEXT = 0.12;
/** A thin slanted line fills less of its box, and a dot or a swatch more. */
const [MIN_FILL, MAX_FILL] = [0.13, 0.76];

// Distances are in units of a row's height.
const WIDEST_SPACE = 1.1;
const [SMALLEST_LETTER, TALLEST_LETTER] = [0.42, 2];
const SAME_EDGE = 0.3;

/** What may be a line of text, in pixels. */
export interface Row {
  box: Box;
  blobs: Box[];
  ink: Ink;
}

/** The blobs that may be letters, for each kind of ink. */
export type Letters = { ink: Ink; blobs: Blob[] }[];

export function lettersOf(picture: GreyPicture): Letters {
  const maxSide = TALLEST_TEXT * Math.max(picture.width, picture.height);
  return LEVELS.flatMap((level) => [false, true].map((isLight) => ({ level, isLight }))).map(
    (ink) => ({
      ink,
      blobs: blobsOf(picture, ink, MIN_LETTER_PIXELS).filter(({ height }) => height < maxSide),
    }),
  );
}

/** The widest come first, so that a whole line is read before any part of it. */
export function rowsOf(letters: Letters, picture: GreyPicture): Row[] {
  const rows = letters.flatMap(({ ink, blobs }) => chain(blobs.filter(hasShapeOfLetters), ink));
  return [...groupBy(rows, ({ ink }) => ink.isLight).values()]
    .flatMap(steadyAmong)
    .filter(({ box }) => box.height >= MIN_ROW_PIXELS)
    .map((row) => withTouchedLetters(row, picture))
    .sort((a, b) => b.box.width - a.box.width);
}

/** Small or blurred letters run together, so a blob may be as wide as a word. */
function hasShapeOfLetters({ width, height, fill }: Blob): boolean {
  if (height < MIN_LETTER_PIXELS) return false;
  return width < 0.6 * height || (width < 10 * height && fill > MIN_FILL && fill < MAX_FILL);
}

function chain(blobs: Blob[], ink: Ink): Row[] {
  const rows: Row[] = [];
  let open: Row[] = [];
  for (const blob of blobs.sort((a, b) => a.left - b.left)) {
    const gapTo = ({ box }: Row): number => blob.left - box.left - box.width;
    open = open.filter((row) => gapTo(row) <= WIDEST_SPACE * TALLEST_LETTER * row.box.height);
    const row = open.find(
      (row) =>
        blob.height >= SMALLEST_LETTER * row.box.height &&
        blob.height <= TALLEST_LETTER * row.box.height &&
        gapTo(row) <= WIDEST_SPACE * Math.max(blob.height, row.box.height) &&
        gapTo(row) > -0.6 * row.box.height &&
        overlap(blob, row.box).height >= 0.55 * Math.min(blob.height, row.box.height),
    );
    if (row) {
      row.blobs.push(blob);
      row.box = boxAround([row.box, blob]);
    } else {
      rows.push({ box: blob, blobs: [blob], ink });
      open.push(rows.at(-1) as Row);
    }
  }
  return rows;
}

/** One of each row that shows at two levels or more. The grain of a photo shows at one. */
function steadyAmong(rows: Row[]): Row[] {
  const firsts: Row[] = [];
  const groups = groupBy(
    rows.toSorted((a, b) => a.box.left - b.box.left),
    (row) => {
      const leftmost = row.box.left - SAME_EDGE * row.box.height;
      for (let at = firsts.length - 1; (firsts[at]?.box.left ?? -Infinity) >= leftmost; at--)
        if (isSameBox((firsts[at] as Row).box, row.box)) return firsts[at];
      firsts.push(row);
      return row;
    },
  );
  return [...groups.values()]
    .filter(({ length }) => length > 1)
    .map((same) => same.sort((a, b) => a.ink.level - b.ink.level)[same.length >> 1] as Row);
}

function isSameBox(a: Box, b: Box): boolean {
  const differences = [a.top - b.top, a.height - b.height, a.left + a.width - b.left - b.width];
  return differences.every((difference) => Math.abs(difference) <= SAME_EDGE * a.height);
}

/** A first or last letter that a leader line touches is part of the drawing's blob. This takes it back. */
function withTouchedLetters(row: Row, { pixels, width }: GreyPicture): Row {
  const { left, top, height } = row.box;
  const hasInk = (x: number, y: number): boolean =>
    x >= 0 && x < width && isInk(pixels[y * width + x] ?? (row.ink.isLight ? 0 : 255), row.ink);
  const margin = Math.ceil(0.45 * height);
  const reach = (edge: number, step: number): Box[] => {
    let [last, lastInk] = [edge, edge];
    for (let x = edge + step; Math.abs(x - edge) < 1.2 * height; x += step) {
      const ys = Array.from({ length: height }, (_, y) => top + y).filter((y) => hasInk(x, y));
      const isFrame = hasInk(x, top - margin) && hasInk(x, top + height + margin);
      if (isFrame || Math.abs(x - lastInk) > 0.3 * height) break;
      if (ys.length > 0) lastInk = x;
      if ((ys.at(-1) ?? 0) - (ys[0] ?? 0) > 0.35 * height) last = x;
    }
    return last === edge
      ? []
      : [{ left: Math.min(edge, last), top, width: Math.abs(last - edge) + 1, height }];
  };
  const blobs = [...reach(left, -1), ...row.blobs, ...reach(left + row.box.width - 1, 1)];
  return { ...row, blobs, box: boxAround(blobs) };
}
