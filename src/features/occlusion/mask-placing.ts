import { Injectable } from '@nestjs/common';
import type { MediaFile } from '@/anki/ports/media';
import { Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { groupBy, listSome, unique } from '@/core/lists';
import { rounded } from '@/core/numbers';
import { type Box, checkBox, shareWithin } from '@/features/pictures/picture';
import { Pictures } from '@/features/pictures/pictures';
import type { InputOf } from '@/features/schemas';
import { abbreviate } from '@/text/clip';
import { type FoundLabels, LabelFinder } from './label-finder';
import { keyOf } from './line';
import type { OccludedPicture } from './occluded-pictures';
import { type addImageOcclusionInput, MAX_MASKS, type PlacedMask } from './occlusion.schemas';

const MASK_COLOUR = '#ffeba2';
/** The numbers on the masks of a smaller picture could not be read. */
const MIN_PREVIEW_SIDE = 800;
/** As a share of the picture. A thinner mask would be stored as none. */
const MIN_MASK_SIDE = 0.0005;
const MAX_OTHER_TEXTS = 40;
/** A shorter label turns up in a sentence by chance. */
const MIN_TELLING_LETTERS = 3;
const OCR_LIMITS =
  'OCR reads print in Latin letters: not other scripts, handwriting, or faint, curved or steeply slanted text.';

type Request = Pick<
  InputOf<typeof addImageOcclusionInput>,
  'masks' | 'labels' | 'allLabels' | 'header'
>;

interface Placed {
  /** In the order of their cards. */
  masks: PlacedMask[];
  notFound: string[];
  notHidden?: string[];
  hasMore?: true;
  hint?: string;
  /** The picture with the masks and their numbers. */
  preview: MediaFile;
}

export function checkMasks({ masks = [], labels = [], allLabels }: Request): void {
  if (masks.length + labels.length === 0 && !allLabels)
    throw invalid('Nothing was named to hide.', 'Pass labels, allLabels: true, or masks.');
  masks.forEach((mask, index) => checkBox(mask, `masks[${index}]`, MIN_MASK_SIDE));
}

/** Turns labels and given masks into numbered masks. */
@Injectable()
export class MaskPlacing {
  constructor(
    private readonly finder: LabelFinder,
    private readonly pictures: Pictures,
  ) {}

  async place(picture: OccludedPicture, request: Request): Promise<Placed> {
    const { masks: given = [], labels = [], allLabels = false } = request;
    const found: FoundLabels =
      allLabels || labels.length > 0
        ? await this.finder.find(picture, labels, allLabels)
        : { cards: [], notFound: [], others: [], reliesOnOcr: false };
    // A mask that corrects one of `allLabels` takes its place.
    const isReplaced = (box: Box): boolean =>
      allLabels && given.some((mask) => shareWithin(box, mask) > 0.6);
    const cards = [
      ...groupBy(given, (mask) => mask.group ?? mask).values(),
      ...found.cards.filter((card) => !card.every(isReplaced)),
    ];
    const masks = cards.flatMap((card, index) =>
      card.map((mask) => tidy({ ...mask, group: index + 1 })),
    );
    const visible = found.others
      .filter(({ box }) => !masks.some((mask) => shareWithin(box, mask) > 0.9))
      .map(({ text }) => text);
    const others = unique(visible.map((text) => abbreviate(text, 60)));
    if (masks.length === 0) throw nothingFound(picture.name, others);
    if (masks.length > MAX_MASKS) {
      throw invalid(
        `That makes ${masks.length} masks, over the limit of ${MAX_MASKS}.`,
        'Name fewer labels, or pass crop.',
      );
    }

    const { notFound, reliesOnOcr } = found;
    if (notFound.length > 0)
      currentJob().warn(`Not found, and so not hidden: ${listSome(notFound)}. ${OCR_LIMITS}`);
    if (allLabels && found.cards.length === 0 && labels.length === 0)
      currentJob().warn(`No label was found. ${OCR_LIMITS}`);
    warnOfAnswersIn([request.header ?? ''], masks, 'in the header', 'Reword it.');
    warnOfAnswersIn(
      visible,
      masks,
      'elsewhere on the picture',
      'Pass crop, or hide that text too.',
    );
    return {
      masks,
      notFound,
      notHidden: others.length > 0 ? others.slice(0, MAX_OTHER_TEXTS) : undefined,
      hasMore: others.length > MAX_OTHER_TEXTS || undefined,
      hint:
        allLabels && reliesOnOcr ? `Check the picture for missed labels. ${OCR_LIMITS}` : undefined,
      preview: await this.preview(picture, masks),
    };
  }

  private async preview({ name, bytes }: OccludedPicture, masks: PlacedMask[]): Promise<MediaFile> {
    const numbered = masks.map(({ shape = 'rect', group, ...box }) => ({
      ...box,
      shape,
      text: String(group),
      fill: MASK_COLOUR,
    }));
    const options = { masks: numbered, minSide: MIN_PREVIEW_SIDE };
    const drawn = await this.pictures.render({ name, bytes }, options);
    return { name, bytes: drawn.bytes, mimeType: drawn.mimeType };
  }
}

function warnOfAnswersIn(texts: string[], masks: PlacedMask[], place: string, hint: string): void {
  const phraseOf = (text: string): string =>
    ` ${text
      .split(/[^\p{L}\p{M}\p{N}+]+/u)
      .map(keyOf)
      .filter(Boolean)
      .join(' ')} `;
  const shown = texts.map(phraseOf).join('\n');
  const answers = unique(masks.map(({ label = '' }) => label)).filter(
    (label) => keyOf(label).length >= MIN_TELLING_LETTERS && shown.includes(phraseOf(label)),
  );
  if (answers.length > 0)
    currentJob().warn(`Hidden, but still to be read ${place}: ${listSome(answers)}. ${hint}`);
}

/** With Anki's four decimals. */
function tidy({ group, left, top, width, height, ...rest }: PlacedMask): PlacedMask {
  return {
    group,
    left: rounded(left, 4),
    top: rounded(top, 4),
    width: rounded(width, 4),
    height: rounded(height, 4),
    ...rest,
  };
}

function nothingFound(name: string, texts: string[]): Failure {
  const read = texts.map((text) => `"${text}"`);
  return new Failure(
    'notFound',
    `No label to hide was found on ${name}.${read.length > 0 ? ` It has the texts ${listSome(read)}.` : ''}`,
    `${OCR_LIMITS} A PDF's own text is found in any script. For anything else, give masks.`,
  );
}
