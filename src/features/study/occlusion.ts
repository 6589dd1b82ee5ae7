import { DomUtils, parseDocument } from 'htmlparser2';
import type { Mask } from '@/features/pictures/picture';
import { decodeFileName } from '@/text/media-names';

const COLOURS = { asked: '#ff8e8e', other: '#ffeba2' };
export const ASKED_COLOUR = COLOURS.asked;
/** Anki stores an angle in ten-thousandths of a turn. */
const DEGREES_PER_STEP = 360 / 10_000;
/** Old notes give no font size. Anki then takes 40 pixels, of a picture that is about 600 high. */
const USUAL_FONT_SIZE = 40 / 600;
const MAY_BE_OCCLUDED = /\bdata-shape=|\bio-overlay\b/;

/** How one side of a card covers its picture. */
export interface Occlusion {
  /** File names. The masks are for the first picture. */
  pictures: string[];
  /** Anki's own image occlusion has shapes. */
  masks: Mask[];
  /** Those of `masks` that this card asks for. */
  asked: Mask[];
  /** The add-on Image Occlusion Enhanced lays an SVG file over the picture. */
  overlay?: string;
}

type Attributes = Record<string, string | undefined>;

/** Undefined for a side that is no image occlusion. */
export function occlusionOf(html: string): Occlusion | undefined {
  if (!MAY_BE_OCCLUDED.test(html)) return undefined;
  const page = parseDocument(html);
  const picturesIn = (id: string): string[] => {
    const parent = DomUtils.getElementById(id, page);
    return DomUtils.getElementsByTagName('img', parent ?? []).map(({ attribs }) =>
      decodeFileName(attribs.src ?? ''),
    );
  };
  if (DomUtils.getElementById('io-overlay', page)) {
    const [overlay] = picturesIn('io-overlay');
    return { pictures: picturesIn('io-original'), masks: [], asked: [], overlay };
  }

  const shapes = DomUtils.findAll(({ attribs }) => 'data-shape' in attribs, page).map(
    ({ attribs }): Attributes => attribs,
  );
  const ofClass = (name: string): Attributes[] => shapes.filter((shape) => shape.class === name);
  const [shown, others, opened] = [
    ofClass('cloze'),
    ofClass('cloze-inactive'),
    ofClass('cloze-highlight'),
  ];
  if (shown.length + opened.length === 0) return undefined;

  const asked: Mask[] = [];
  const draw = (shape: Attributes, fill: string | undefined, isAsked: boolean): Mask[] => {
    const mask = maskOf(shape, fill);
    if (isAsked) asked.push(mask);
    if (isAsked && fill && mask.shape !== 'text') mask.text = '?';
    return isDrawable(mask) ? [mask] : [];
  };
  // In the order of Anki's reviewer. A shape of cloze 0 is on every card, and never asked.
  const masks = [
    ...shown.flatMap((shape) => draw(shape, COLOURS.asked, shape['data-ordinal'] !== '0')),
    ...others
      .filter((shape) => shape['data-occludeinactive'] === '1')
      .flatMap((shape) => draw(shape, shape['data-fill'] ?? COLOURS.other, false)),
    ...opened.flatMap((shape) => draw(shape, undefined, true)),
  ];
  const contained = picturesIn('image-occlusion-container');
  const all = DomUtils.getElementsByTagName('img', page).map(({ attribs }) =>
    decodeFileName(attribs.src ?? ''),
  );
  return { pictures: contained.length > 0 ? contained : all, masks, asked };
}

/** Anki stores any numbers, also those that put a shape beside the picture. */
export function isDrawable({ shape, left, top, width, height, angle }: Mask): boolean {
  const isSized = height > 0 && (width > 0 || shape === 'text');
  const isOnPicture = !!angle || (left < 1 && top < 1 && left + width >= 0 && top + height >= 0);
  return isSized && isOnPicture && Number.isFinite(left + top + width + height);
}

function maskOf(attributes: Attributes, fill?: string): Mask {
  const number = (name: string): number => Number(attributes[`data-${name}`]) || 0;
  const place = { left: number('left'), top: number('top'), fill };
  const angle = (number('angle') * DEGREES_PER_STEP) % 360 || 0;
  switch (attributes['data-shape']) {
    case 'ellipse':
      return {
        ...place,
        shape: 'ellipse',
        angle,
        width: 2 * number('rx'),
        height: 2 * number('ry'),
      };
    case 'polygon':
      // Anki does not turn a polygon.
      return { ...place, shape: 'polygon', ...outlineOf(attributes['data-points'] ?? '') };
    case 'text': {
      const height = (number('font-size') || USUAL_FONT_SIZE) * (number('scale') || 1);
      const { 'data-text': text, 'data-fill': colour } = attributes;
      return { ...place, shape: 'text', angle, width: 0, height, text, fill: colour };
    }
    default:
      return { ...place, shape: 'rect', angle, width: number('width'), height: number('height') };
  }
}

function outlineOf(list: string): Pick<Mask, 'points' | 'width' | 'height'> {
  const corners = list.split(' ').map((point) => point.split(',').map(Number));
  const [xs, ys] = [corners.map(([x = NaN]) => x), corners.map(([, y = NaN]) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return {
    points: corners.map(([x = 0, y = 0]) => [x - left, y - top]),
    width: Math.max(...xs) - left,
    height: Math.max(...ys) - top,
  };
}
