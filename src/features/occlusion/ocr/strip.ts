import { ascending } from '@/core/lists';
import { type Box, boxAround, type GreyPicture } from '@/features/pictures/picture';
import type { Row } from './rows';

// In the strip's pixels.
const ROW_HEIGHT = 30;
/** What is taken from beside the row, and from above and below it, where dots and accents are. */
const [SIDE_MARGIN, MARGIN] = [2, 6];
const BORDER = 10;
/** A row that rises or falls less than this is read as it is. */
const LEVEL = 0.05;

interface Strip {
  strip: GreyPicture;
  /** Takes a distance from the strip's left edge to one from the picture's. */
  toPicture: (x: number) => number;
  isLevel: boolean;
}

/** The row alone: level, black on white, and of the size that Tesseract reads best. */
export function stripOf({ blobs, ink }: Row, picture: GreyPicture): Strip {
  const slope = slopeOf(blobs);
  const box = boxAround(
    blobs.map((blob) => ({ ...blob, top: blob.top - slope * (blob.left + blob.width / 2) })),
  );
  const scale = ROW_HEIGHT / box.height;
  const [width, height] = [Math.ceil(box.width * scale) + 2 * SIDE_MARGIN, ROW_HEIGHT + 2 * MARGIN];
  const values = new Uint8Array(width * height).map((_, at) => {
    const x = box.left + ((at % width) + 0.5 - SIDE_MARGIN) / scale;
    const y = box.top + slope * x + (Math.floor(at / width) + 0.5 - MARGIN) / scale;
    return ink.isLight ? 255 - valueAt(picture, x, y) : valueAt(picture, x, y);
  });
  const sorted = values.toSorted();
  const [black = 0, white = 0] = [0.02, 0.6].map(
    (share) => sorted[Math.floor(share * sorted.length)],
  );

  const size = { width: width + 2 * BORDER, height: height + 2 * BORDER };
  const pixels = new Uint8ClampedArray(size.width * size.height).fill(255);
  values.forEach((value, at) => {
    const place = (Math.floor(at / width) + BORDER) * size.width + (at % width) + BORDER;
    pixels[place] = (255 * (value - black)) / Math.max(white - black, 1);
  });
  return {
    strip: { ...size, pixels: new Uint8Array(pixels.buffer) },
    toPicture: (x) => box.left + (x - BORDER - SIDE_MARGIN) / scale,
    isLevel: slope === 0,
  };
}

export function turnedClockwise({ pixels, width, height }: GreyPicture): GreyPicture {
  const turned = new Uint8Array(pixels.length);
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++)
      turned[x * height + height - 1 - y] = pixels[y * width + x] ?? 0;
  return { pixels: turned, width: height, height: width };
}

/** The median slope between the feet of two letters, which a few descenders do not change. */
function slopeOf(blobs: Box[]): number {
  if (blobs.length < 6) return 0;
  const slopes = blobs.flatMap((a, at) =>
    blobs.slice(at + 2).map((b) => (b.top + b.height - a.top - a.height) / (b.left - a.left || 1)),
  );
  const slope = ascending(slopes)[slopes.length >> 1] ?? 0;
  return Math.abs(slope) < LEVEL ? 0 : slope;
}

/** Interpolated between the four nearest pixels. */
function valueAt({ pixels, width, height }: GreyPicture, x: number, y: number): number {
  const within = (value: number, length: number): number =>
    Math.min(Math.max(value - 0.5, 0), length - 1);
  const [column, row] = [within(x, width), within(y, height)];
  const mix = (a: number, b: number, place: number): number => a + (b - a) * (place % 1);
  const inRow = (start: number): number =>
    mix(pixels[start + Math.floor(column)] ?? 0, pixels[start + Math.ceil(column)] ?? 0, column);
  return mix(inRow(Math.floor(row) * width), inRow(Math.ceil(row) * width), row);
}
