import { Injectable } from '@nestjs/common';
import { type MediaFile, MediaPort } from '@/anki/ports/media';
import { Failure, failureAsValue, invalid } from '@/core/failure';
import { unique } from '@/core/lists';
import type { Mask, RenderOptions } from '@/features/pictures/picture';
import { Pictures } from '@/features/pictures/pictures';
import type { Sides } from '@/text/card-sides';
import type { RenderedCard } from '@/text/rendered-card';
import { ASKED_COLOUR, isDrawable, type Occlusion, occlusionOf } from './occlusion';

/** A file's name could give the answer away, and would let a model fetch the bare picture. */
const MASKED = 'The masked picture';
/** Image Occlusion Enhanced gives the asked shapes this class, and a colour of the user's choice. */
const ASKED_SHAPES = '.qshape, .qshape *';
const STYLES = {
  asked: `${ASKED_SHAPES} { fill: ${ASKED_COLOUR} }`,
  opened: `* { fill: none; stroke: none } ${ASKED_SHAPES} { stroke: #e00000; stroke-width: 3 }`,
};
const MAX_PLACES = 5;

/** Replaces the labels of an image occlusion's files by one that says which mask is asked. */
export function withMasksNamed<S extends Sides>(card: RenderedCard, sides: S): S {
  const front = occlusionOf(card.question);
  if (!front) return sides;
  const back = occlusionOf(card.answer);
  const places = front.asked.slice(0, MAX_PLACES).map(placeOf).join('; ');
  const where = places && ` (${places})`;
  const count = front.asked.length;
  const masks = count > 1 ? `${count} red masks` : 'red mask';
  const asking = `[masked image: what is under the ${masks}${count ? ' marked "?"' : ''}${where}?]`;
  const telling = `[masked image: the answer is in the red outline${where}]`;
  return {
    ...sides,
    front: relabelled(sides.front, front, asking),
    back: back ? relabelled(sides.back, back, telling) : sides.back,
  };
}

function relabelled<S extends Sides['front']>(side: S, occlusion: Occlusion, label: string): S {
  const { pictures, overlay = '' } = occlusion;
  const covered = [...pictures, overlay];
  const rest = covered.reduce((text, name) => text.replaceAll(`[image: ${name}]`, ''), side.text);
  return {
    ...side,
    text: `${rest.replace(/\n\s*\n/g, '\n').trim()}\n${label}`.trim(),
    media: unique([
      ...pictures.slice(0, 1).filter(isFileName),
      ...side.media.filter((name) => !covered.includes(name)),
    ]),
  };
}

function placeOf({ left, top, width, height, angle = 0 }: Mask): string {
  const percent = (share: number): number => Math.round(share * 100);
  // The middle of a turned shape depends on the picture's proportions, but its corner stays.
  const [x, y] = angle ? [left, top] : [left + width / 2, top + height / 2];
  return `${percent(x)}% from the left, ${percent(y)}% from the top`;
}

const isFileName = (name: string): boolean => /^[^/\\]+$/.test(name);

/** Draws the masks of an image occlusion card. */
@Injectable()
export class CardPictures {
  constructor(
    private readonly media: MediaPort,
    private readonly pictures: Pictures,
  ) {}

  /** The card's files, with its picture masked. A picture that cannot be masked is left out of a question. */
  async masked(card: RenderedCard, files: MediaFile[], withAnswer: boolean): Promise<MediaFile[]> {
    const front = occlusionOf(card.question);
    const side = front && withAnswer ? occlusionOf(card.answer) : front;
    if (!front || !side) return files;
    const draw = async (file: MediaFile): Promise<MediaFile> => {
      if (!side.pictures.includes(file.name)) return file;
      const name = withAnswer ? file.name : MASKED;
      if (!file.bytes) return { name, leftOut: file.leftOut?.replace(file.name, name) };
      const { bytes } = file;
      const picture = await this.coverOf(front, withAnswer ? side : undefined)
        .then((cover) => this.pictures.render({ name, bytes }, cover))
        .catch(failureAsValue);
      if (!(picture instanceof Failure))
        return { name, bytes: picture.bytes, mimeType: picture.mimeType };
      return withAnswer ? file : { name, leftOut: picture.explanation };
    };
    return Promise.all(files.map(draw));
  }

  private async coverOf(front: Occlusion, back?: Occlusion): Promise<RenderOptions> {
    if (front.overlay) {
      const asked = this.overlay(front.overlay, back ? STYLES.opened : STYLES.asked);
      return {
        overlays: await Promise.all(back?.overlay ? [this.overlay(back.overlay), asked] : [asked]),
      };
    }
    if (front.asked.length === 0 || !front.asked.every(isDrawable))
      throw cannotMask('is not on it');
    return { masks: (back ?? front).masks };
  }

  private async overlay(name: string, style = ''): Promise<Buffer> {
    const file = isFileName(name) ? await this.media.read(name) : undefined;
    if (!file?.bytes || file.mimeType !== 'image/svg+xml') throw cannotMask('file is missing');
    const svg = file.bytes.toString();
    return Buffer.from(svg.replace(/<\/svg>\s*$/, `<style>${style}</style></svg>`));
  }
}

function cannotMask(reason: string): Failure {
  return invalid(`${MASKED} is left out: its mask ${reason}.`, 'Edit the note in Anki.');
}
