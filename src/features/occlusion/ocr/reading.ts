import { sum } from '@/core/lists';
import { type Box, boxAround, type GreyPicture, shareWithin } from '@/features/pictures/picture';
import { boxOf, isLegible, keyOf, type Line, textOf } from '../line';
import { lettersOf, type Row, rowsOf } from './rows';
import { stripOf, turnedClockwise } from './strip';
import type { LineReader, ReadWord } from './tesseract';

/** Each takes some hundredths of a second. */
const MAX_READINGS = 300;
/** A place that was read with this confidence is not read again. */
const SURE = 80;
const TRIES_FOR_A_PLACE = 3;
const SMALL_PRINT_PIXELS = 20;
/** What a bit of the drawing at the start or the end of a word is read as. */
const STRAY_SIGNS = /^[|_—‘“"'~=«»@®•-]+(?=\p{L})|[|_—~=\\§«»]+$/gu;
/** In units of the font's size. */
const [ASCENT, X_HEIGHT, DESCENT] = [0.73, 0.52, 0.21];

type PlacedWord = ReadWord & { box: Box };

export interface ReadOptions {
  /** The places, in pixels, whose text is known. */
  known: Box[];
  /** Also read what stands alone and is one letter wide. Most of that is drawing. */
  withSingleLetters: boolean;
}

export interface Reading {
  lines: Line[];
  /** There was too much to read it all. */
  isCutShort: boolean;
}

export function readLines(
  picture: GreyPicture,
  { known, withSingleLetters }: ReadOptions,
  read: LineReader,
): Reading {
  const letters = lettersOf(picture);
  const rows = rowsOf(letters, picture).filter((row) => withSingleLetters || hasLetters(row, 2));
  const level = readRows(rows, picture, known, read);

  // Text that runs upwards, as along an axis, is level once the picture is turned clockwise.
  const turn = <B extends Box>(box: B): B => {
    const { left, top, width, height } = box;
    return { ...box, left: picture.height - top - height, top: left, width: height, height: width };
  };
  const turnBack = ({ left, top, width, height }: Box): Box => ({
    left: top,
    top: picture.height - left - width,
    width: height,
    height: width,
  });
  const turned = turnedClockwise(picture);
  const taken = [...known, ...level.lines.filter(isLong).map(({ words }) => boxOf(words))];
  const isFree = (blob: Box): boolean => !taken.some((box) => shareWithin(blob, box) > 0.5);
  const columns = rowsOf(
    letters.map(({ ink, blobs }) => ({ ink, blobs: blobs.filter(isFree).map(turn) })),
    turned,
  ).filter((row) => hasLetters(row, 4));
  const upwards = readRows(columns, turned, [], read)
    .lines.filter(isLong)
    .map(({ words, confidence }) => ({
      words: words.map((word) => ({ ...word, box: turnBack(word.box) })),
      confidence,
    }));
  return { ...level, lines: bestOf([...level.lines, ...upwards]) };
}

const isLong = (line: Line): boolean => isLegible(line) && textOf(line.words).length > 3;

/** Whether a row may have this many letters. Those of small print run together. */
function hasLetters({ blobs, box }: Row, count: number): boolean {
  const mayBeJoined = box.height < SMALL_PRINT_PIXELS && box.width > count * box.height;
  return mayBeJoined || (blobs.length >= count && box.width > 0.45 * count * box.height);
}

function readRows(rows: Row[], picture: GreyPicture, known: Box[], read: LineReader): Reading {
  const lines: Line[] = [];
  const settled: Box[] = [];
  const tried: Box[] = [];
  for (const row of rows) {
    if (known.some((box) => clash(box, row.box))) continue;
    // A much higher box is of a drawing, which may have text in it.
    const covers = (box: Box): boolean =>
      shareWithin(row.box, box) > 0.5 && box.height < 2.5 * row.box.height;
    const isLetterHole = (box: Box): boolean => shareWithin(row.box, box) > 0.9;
    if (settled.some((box) => covers(box) || isLetterHole(box))) continue;
    if (tried.filter(covers).length >= TRIES_FOR_A_PLACE) continue;
    if (tried.length === MAX_READINGS) return { lines, isCutShort: true };
    tried.push(row.box);
    for (const line of readRow(row, picture, read)) {
      lines.push(line);
      if (line.confidence >= SURE && isLong(line)) settled.push(boxOf(line.words));
    }
  }
  return { lines, isCutShort: false };
}

/** Of several readings of one place, the one that is sure of the most letters. */
function bestOf(lines: Line[]): Line[] {
  const worth = ({ words, confidence }: Line): number => textOf(words).length * (confidence + 20);
  const kept: Line[] = [];
  for (const line of lines.toSorted((a, b) => worth(b) - worth(a)))
    if (!kept.some(({ words }) => clash(boxOf(words), boxOf(line.words)))) kept.push(line);
  return kept;
}

function clash(a: Box, b: Box): boolean {
  return Math.max(shareWithin(a, b), shareWithin(b, a)) > 0.4;
}

function readRow(row: Row, picture: GreyPicture, read: LineReader): Line[] {
  const { strip, toPicture, isLevel } = stripOf(row, picture);
  const all = read(strip);
  // Each blob belongs to the nearest word, since Tesseract's own boxes can cut a letter.
  const distance = ({ left, width }: Box, word: ReadWord): number => {
    const middle = left + width / 2;
    return Math.max(toPicture(word.left) - middle, middle - toPicture(word.left + word.width));
  };
  const wordOf = (blob: Box): ReadWord | undefined =>
    all.toSorted((a, b) => distance(blob, a) - distance(blob, b))[0];
  const placed = all.map((word) => {
    const blobs = row.blobs.filter((blob) => wordOf(blob) === word);
    const [left, right] = [toPicture(word.left), toPicture(word.left + word.width)];
    const box = blobs.length > 0 ? boxAround(blobs) : { ...row.box, left, width: right - left };
    return { ...word, text: tidy(word.text), box };
  });
  return partedAtGaps(withoutDrawing(placed)).map((words) => lineOf(words, isLevel));
}

/** Two labels side by side are one row, with a gap that is much wider than its spaces. */
function partedAtGaps(words: PlacedWord[]): PlacedWord[][] {
  const gaps = words.map(({ box }, at) => {
    const before = words[at - 1]?.box;
    return before ? box.left - before.left - before.width : Infinity;
  });
  const space = Math.min(...gaps);
  const parts: PlacedWord[][] = [];
  for (const [at, word] of words.entries()) {
    const widest = Math.max(2 * space, 0.5 * boxOf(words).height);
    if (at === 0 || (gaps[at] ?? 0) > widest) parts.push([]);
    parts.at(-1)?.push(word);
  }
  return parts;
}

function lineOf(meant: PlacedWord[], isLevel: boolean): Line {
  const words = meant.map(({ text, box }) => ({ text, box }));
  const text = words.map((word) => word.text).join('');
  const { top, height } = boxOf(words);
  const descent = /[gjpqyQ()[\]]/.test(text) ? DESCENT : 0;
  const size = height / ((/[^acegmnopqrsuvwxyz.,-]/.test(text) ? ASCENT : X_HEIGHT) + descent);
  // Long words count most: Tesseract doubts the III of "Type III" even if it is right.
  const weights = meant.map((word) => word.text.length ** 2);
  const confidence =
    sum(meant.map((word, at) => word.confidence * (weights[at] ?? 0))) / sum(weights);
  const font = isLevel ? { size, baseline: top + height - descent * size } : undefined;
  return { words, font, confidence };
}

function tidy(word: string): string {
  const isRomanNumeral = /^[Il|][Il1|\]]{0,2}$/.test(word);
  return isRomanNumeral ? 'I'.repeat(word.length) : word.replace(STRAY_SIGNS, '');
}

/**
 * An arrowhead or a swatch beside a label is read as a sign, or as a doubtful letter. So is the α of
 * "α helix", which stays because it stands where a letter would.
 */
function withoutDrawing(words: PlacedWord[]): PlacedWord[] {
  const sure = words.filter(({ text, confidence }) => {
    const { length } = keyOf(text);
    return length > 3 || (length > 1 && confidence > 50);
  });
  if (sure.length === 0) return words.filter(({ text }) => keyOf(text));
  const { left, top, width, height } = boxOf(sure);
  const belongs = (word: PlacedWord): boolean => {
    const { box } = word;
    const gap = Math.max(left - box.left - box.width, box.left - left - width);
    const isInLine = box.top > top - 0.3 * height && box.top + box.height < top + 1.35 * height;
    return sure.includes(word) || (isInLine && gap < 0.7 * height && word.text !== '');
  };
  return words.slice(words.findIndex(belongs), words.findLastIndex(belongs) + 1);
}
