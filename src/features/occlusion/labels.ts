// Which lines of a picture belong together. Distances are in units of the font's size.
import { ascending } from '@/core/lists';
import type { GreyPicture } from '@/features/pictures/picture';
import { boxOf, CERTAIN, isLegible, keyOf, type Line, textOf } from './line';

/** From one baseline to the next: in running text, and at the most. */
const [USUAL_STEP, WIDEST_STEP] = [1.36, 1.7];
const [FLUSH, ALIGNED] = [0.2, 0.5];
const ENDS_OPEN = /([-,/&]|\b(of|and|or|the|to|for|in|with|de|du|des|del|der|von))$/;
const MAX_LABEL_WORDS = 8;
/** A title is this much larger than the usual label. */
const TITLE_SIZE = 1.3;
const [SAME_SIZE, ODD_SIZE] = [1.15, 1.6];

/** Its lines, from the top. */
export type Label = Line[];
/** Labels that stand one right below the other, and so might also be one. */
export type Stack = Label[];

export function stacksOf(lines: Line[], picture: GreyPicture): Stack[] {
  const texts = lines.map(({ words }) => textOf(words));
  const count = (pattern: RegExp): number => texts.filter((text) => pattern.test(text)).length;
  const isTitleCase = count(/^\p{Lu}\S+ \p{Lu}\p{Ll}/u) > count(/^\p{Lu}\S+ \p{Ll}{4}/u);

  const stacks: Stack[] = [];
  for (const line of lines.toSorted((a, b) => boxOf(a.words).top - boxOf(b.words).top)) {
    const stack = stacks.find((labels) => isBelow(line, labels.at(-1)?.at(-1) as Line));
    const label = stack?.at(-1);
    if (label && continues(label, line, isTitleCase, picture)) label.push(line);
    else if (stack) stack.push([line]);
    else stacks.push([[line]]);
  }
  return stacks;
}

export function textOfLabel(label: Label): string {
  return label
    .map(({ words }) => textOf(words))
    .join('\n')
    .replace(/(?<=\p{L}-)\n/gu, '')
    .replaceAll('\n', ' ');
}

/** The labels that are worth a card: not the title, a caption, running text or a bare number. */
export function worthAsking(labels: Label[]): Label[] {
  const sure = labels.flat().filter(isLegible);
  const legible = labels.filter((label) =>
    label.some((line) => isLegible(line) || standsInColumn(line, sure)),
  );
  const sizeOf = ([line]: Label): number => line?.font?.size ?? 0;
  const topOf = ([line]: Label): number => boxOf(line?.words ?? []).top;
  const [first, ...others] = legible.toSorted((a, b) => topOf(a) - topOf(b));
  const sizes = others
    .filter((label) => textOfLabel(label).length > 3)
    .map(sizeOf)
    .filter(Boolean);
  const usualSize = ascending(sizes)[sizes.length >> 1] ?? NaN;
  return legible.filter((label) => {
    const text = textOfLabel(label);
    const isTitle = label === first && sizeOf(label) > TITLE_SIZE * usualSize;
    const isCaption = /^(fig(ure)?|abb|source|copyright)\b[.:]? ?[\d:©]|©/i.test(text);
    const isProse = text.split(' ').length > MAX_LABEL_WORDS;
    // A drawing can look like a few letters, but hardly of the labels' size.
    const isOddSize = Math.abs(Math.log(sizeOf(label) / usualSize)) > Math.log(ODD_SIZE);
    const isStray = text.length <= 3 && isOddSize && label[0]?.confidence !== CERTAIN;
    return /\p{L}/u.test(text) && !isTitle && !isCaption && !isProse && !isStray;
  });
}

/** Doubtful letters are a label all the same if they line up with two others of their size. */
function standsInColumn(line: Line, others: Line[]): boolean {
  if (keyOf(textOf(line.words)).length < 2) return false;
  const alike = others.filter(
    ({ font }) =>
      Math.abs(Math.log((font?.size ?? 0) / (line.font?.size ?? 0))) < Math.log(SAME_SIZE),
  );
  return [0, 1].some(
    (side) => alike.filter((other) => offsetOf(line, other, side) < FLUSH).length >= 2,
  );
}

function isBelow(lower: Line, upper: Line): boolean {
  if (!lower.font || !upper.font) return false;
  const ratio = lower.font.size / upper.font.size;
  const step = stepOf(lower, upper);
  if (ratio < 0.72 || ratio > 1.3 || step < 0.7 || step > WIDEST_STEP) return false;
  return [0, 0.5, 1].some((side) => offsetOf(lower, upper, side) < ALIGNED);
}

function stepOf({ font: lower }: Line, { font: upper }: Line): number {
  return lower && upper ? (2 * (lower.baseline - upper.baseline)) / (lower.size + upper.size) : 0;
}

/** `side` is 0 for the left edges, 0.5 for the middles and 1 for the right edges. */
function offsetOf(lower: Line, upper: Line, side: number): number {
  const [a, b] = [boxOf(lower.words), boxOf(upper.words)];
  const offset = a.left + side * a.width - b.left - side * b.width;
  return Math.abs(offset) / (upper.font?.size ?? 1);
}

function continues(label: Label, line: Line, isTitleCase: boolean, picture: GreyPicture): boolean {
  const above = label.at(-1) as Line;
  const [start, text] = [textOfLabel(label), textOf(line.words)];
  if (/^([•▪◦*–-]|\d+[.)]) /.test(text)) return false;
  if (ENDS_OPEN.test(start) || text.startsWith('(')) return true;
  const isTight = stepOf(line, above) <= USUAL_STEP;
  const startsSentence = (isTight ? /^\p{Lu}/u : /^\p{Lu}\p{Ll}/u).test(start);
  if (startsSentence && /^\p{Ll}{2}/u.test(text)) return true;
  const hasOwnLeader = (side: Side): boolean =>
    hasLeader(above, side, picture) && hasLeader(line, side, picture);
  if (!isTight || hasOwnLeader(-1) || hasOwnLeader(1)) return false;
  // A capital starts a new label, unless all words have one, or the two lines are centred as one text.
  const isCentred = [0, 1].every(
    (side) => offsetOf(line, above, side) > offsetOf(line, above, 0.5) + 0.15,
  );
  return !/^\p{Lu}\p{Ll}/u.test(text) || isTitleCase || isCentred;
}

type Side = -1 | 1;

/** Whether a stroke leads away from the line's left or right end. */
function hasLeader({ words, font }: Line, side: Side, { pixels, width }: GreyPicture): boolean {
  const { size = 0, baseline = 0 } = font ?? {};
  const box = boxOf(words);
  const edge = side < 0 ? box.left : box.left + box.width;
  const top = Math.round(baseline - 0.75 * size);
  let length = 0;
  for (let step = 2; step - length < 1.5 * size && length < 0.6 * size; step++) {
    const x = Math.round(edge + side * step);
    if (x < 0 || x >= width) return false;
    const column = Array.from(
      { length: 0.85 * size },
      (_, y) => pixels[(top + y) * width + x] ?? 0,
    );
    length = Math.max(...column) - Math.min(...column) > 50 ? length + 1 : 0;
  }
  return length >= 0.6 * size;
}
