import { invalid } from '@/core/failure';

/** Models scale a longer side down to this themselves. */
export const MAX_SIDE = 1568;
export const MAX_PIXELS = 100_000_000;

export interface Size {
  width: number;
  height: number;
}

/** In shares of the upright picture, from 0 to 1, unless it is said to be in pixels. */
export interface Box extends Size {
  left: number;
  top: number;
}

/** A file of any type, or raw pixels. The name is for messages. */
export type PictureSource = { name: string } & (
  { bytes: Uint8Array } | ({ rgba: Uint8Array } & Size)
);

/** A shape of an image occlusion. Its box is turned by `angle` degrees around its top left corner. */
export interface Mask extends Box {
  shape: 'rect' | 'ellipse' | 'polygon' | 'text';
  angle?: number;
  /** A polygon's corners, in shares of the picture, from the top left of its box. */
  points?: [x: number, y: number][];
  /** Written in the middle of a shape. A `text` shape is only this, and `height` is its font size. */
  text?: string;
  /** A CSS colour. Without one, a shape is only outlined. */
  fill?: string;
}

export interface RenderOptions {
  crop?: Box;
  /** A picture whose longer side is shorter is enlarged to this. */
  minSide?: number;
  maxSide?: number;
  maxBytes?: number;
  /** Of an animation, only the first frame. */
  isStill?: boolean;
  /** Drawn in order, on the cropped picture. */
  masks?: Mask[];
  /** SVG files that are stretched over the picture. */
  overlays?: Uint8Array[];
}

export interface Picture extends Size {
  bytes: Buffer;
  mimeType: 'image/png' | 'image/jpeg';
  ext: 'png' | 'jpg';
  /** How it differs from its source, other than in size and type. */
  warnings: string[];
}

/** One byte for each pixel, row by row, from 0 for black to 255 for white. */
export interface GreyPicture extends Size {
  pixels: Uint8Array;
}

/** A line of text on a picture. */
export interface TextLine {
  words: { text: string; box: Box }[];
  /** Absent unless the line runs from left to right. Both are measured down the picture. */
  font?: { size: number; baseline: number };
}

export function boxAround(boxes: readonly Box[]): Box {
  const left = Math.min(...boxes.map((box) => box.left));
  const top = Math.min(...boxes.map((box) => box.top));
  const right = Math.max(...boxes.map((box) => box.left + box.width));
  const bottom = Math.max(...boxes.map((box) => box.top + box.height));
  return { left, top, width: right - left, height: bottom - top };
}

/** Its width or height is negative if the two are apart. */
export function overlap(a: Box, b: Box): Box {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const width = Math.min(a.left + a.width, b.left + b.width) - left;
  return { left, top, width, height: Math.min(a.top + a.height, b.top + b.height) - top };
}

/** How much of `box` lies in `other`, from 0 to 1. */
export function shareWithin(box: Box, other: Box): number {
  const { width, height } = overlap(box, other);
  return width > 0 && height > 0 ? (width * height) / (box.width * box.height) : 0;
}

export function checkBox({ left, top, width, height }: Box, name: string, minSide = 0): void {
  const fits = (start: number, length: number): boolean =>
    start >= 0 && length > minSide && start < 1 && start + length <= 1.001;
  if (fits(left, width) && fits(top, height)) return;
  throw invalid(
    `${name} is empty, or reaches outside the picture.`,
    'Give shares from 0 to 1, not pixels. The right half is {left: 0.5, top: 0, width: 0.5, height: 1}.',
  );
}

export function checkPixels(name: string, { width, height }: Size): void {
  if (width * height <= MAX_PIXELS) return;
  throw invalid(
    `${name} has ${width} × ${height} pixels, over the limit of 100 megapixels.`,
    'Use a smaller copy of it.',
  );
}
