import { Injectable } from '@nestjs/common';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { LazyWorker, WorkerStopped } from '@/core/lazy-worker';
import { groupBy } from '@/core/lists';
import { WHOLE } from '@/features/documents/parsed-document';
import {
  type Box,
  boxAround,
  type GreyPicture,
  overlap,
  type Size,
  type TextLine,
} from '@/features/pictures/picture';
import { Pictures } from '@/features/pictures/pictures';
import { findNames } from './label-matching';
import { type Label, stacksOf, textOfLabel, worthAsking } from './labels';
import { boxOf, CERTAIN, isLegible, keyOf, type Line } from './line';
import { MAX_STORED_SIDE, type OccludedPicture } from './occluded-pictures';
import type { OcrMethods } from './ocr/ocr.worker';

const TIMEOUT_MS = 60_000;
const MAX_PAGE_WORDS = 3000;
/** A smaller picture is enlarged, which parts its letters. */
const MIN_SIDE = 1200;
/** How far a mask reaches above and below the baseline, and past the ends, in units of the font's size. */
const [ABOVE, BELOW, BESIDE] = [0.95, 0.27, 0.22];

export interface FoundLabels {
  /** For each card, the places to hide. */
  cards: (Box & { label: string })[][];
  notFound: string[];
  /** The other texts on the picture. */
  others: { text: string; box: Box }[];
  /** Whether a text was read by OCR, or might have been missed by it. */
  reliesOnOcr: boolean;
}

/** Finds the labels of a picture: in its document's own text, and by OCR wherever that has none. */
@Injectable()
export class LabelFinder {
  private readonly worker = new LazyWorker<OcrMethods>('ocr');

  constructor(private readonly pictures: Pictures) {}

  async find(
    { name, bytes, textLines }: OccludedPicture,
    names: string[],
    all: boolean,
  ): Promise<FoundLabels> {
    const [grey, written] = await Promise.all([
      this.pictures.grey({ name, bytes }, { minSide: MIN_SIDE, maxSide: MAX_STORED_SIDE }),
      textLines?.() ?? [],
    ]);
    if (written.flatMap(({ words }) => words).length > MAX_PAGE_WORDS)
      throw invalid(`${name} has over ${MAX_PAGE_WORDS} words.`, 'Pass crop for a part of it.');
    // A font with codes of its own gives no letters, so its text is left to OCR.
    const known = written.map((line) => inPixels(line, grey)).filter(isLegible);
    const read = await this.read(name, grey, known, names);
    const stacks = stacksOf([...known, ...read], grey);

    const wanted = [...groupBy(names, keyOf).values()].map(([first]) => first as string);
    const places = findNames(wanted, stacks);
    const wordsOf = (label: Label): Line['words'] => label.flatMap(({ words }) => words);
    const named = new Set(places.flat().flatMap(wordsOf));
    const rest = stacks.flat().filter((label) => !wordsOf(label).some((word) => named.has(word)));
    const asked = all ? worthAsking(stacks.flat()).filter((label) => rest.includes(label)) : [];

    const cards = [...places, ...groupBy(asked, (label) => keyOf(textOfLabel(label))).values()];
    return {
      cards: cards
        .filter(({ length }) => length > 0)
        .map((labels) =>
          labels.flatMap((label) =>
            coversOf(label).map((box) => ({ ...inShares(box, grey), label: textOfLabel(label) })),
          ),
        ),
      notFound: wanted.filter((_, at) => places[at]?.length === 0),
      others: rest
        .filter((label) => !asked.includes(label) && label.some(isLegible))
        .map((label) => ({ text: textOfLabel(label), box: inShares(boxOf(wordsOf(label)), grey) })),
      reliesOnOcr: known.length === 0 || read.some(isLegible),
    };
  }

  private async read(
    name: string,
    grey: GreyPicture,
    known: Line[],
    names: string[],
  ): Promise<Line[]> {
    const options = {
      known: known.map(coverOf),
      withSingleLetters: names.some((label) => keyOf(label).length < 3),
    };
    const { lines, isCutShort } = await this.worker
      .call('read', [grey, options], { timeoutMs: TIMEOUT_MS, signal: currentJob().signal })
      .catch((error: unknown) => {
        if (!(error instanceof WorkerStopped)) throw error;
        throw invalid(`${name} has too much detail to read.`, 'Pass crop, or give masks.');
      });
    if (isCutShort)
      currentJob().warn('The picture has so much detail that short labels may have been missed.');
    return lines;
  }
}

/** One box around all lines, unless they are the end of one line of a text and the start of the next. */
function coversOf(label: Label): Box[] {
  const boxes = label.map(coverOf);
  const isBlock = boxes.every((box) => overlap(box, boxes[0] as Box).width > 0);
  return isBlock ? [boxAround(boxes)] : boxes;
}

function coverOf({ words, font }: Line): Box {
  const ink = boxOf(words);
  const size = font?.size ?? Math.min(...words.map(({ box }) => Math.min(box.width, box.height)));
  const grown = (across: number, down: number): Box => ({
    left: ink.left - across,
    top: ink.top - down,
    width: ink.width + 2 * across,
    height: ink.height + 2 * down,
  });
  const margin = Math.max(BESIDE * size, 2);
  if (!font) return grown(margin, margin);
  const line = { ...ink, top: font.baseline - ABOVE * size, height: (ABOVE + BELOW) * size };
  return boxAround([grown(margin, 2), line]);
}

function scaled({ left, top, width, height }: Box, across: number, down: number): Box {
  return { left: left * across, top: top * down, width: width * across, height: height * down };
}

function inPixels({ words, font }: TextLine, { width, height }: Size): Line {
  return {
    words: words.map(({ text, box }) => ({ text, box: scaled(box, width, height) })),
    font: font && { size: font.size * height, baseline: font.baseline * height },
    confidence: CERTAIN,
  };
}

function inShares(box: Box, { width, height }: Size): Box {
  return overlap(scaled(box, 1 / width, 1 / height), WHOLE);
}
