import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import {
  ImageMagick,
  type IMagickImage,
  initializeImageMagick,
  MagickFormat,
  MagickReadSettings,
} from '@imagemagick/magick-wasm';

beforeAll(() =>
  initializeImageMagick(readFileSync(require.resolve('@imagemagick/magick-wasm/magick.wasm'))),
);

const COLOURS = {
  white: [255, 255, 255],
  black: [0, 0, 0],
  dark: [48, 48, 48],
  red: [224, 0, 0],
  blue: [0, 0, 255],
  green: [0, 255, 0],
  asked: [255, 142, 142],
  other: [255, 235, 162],
};

/** A blue picture whose top left quarter is red. Grain makes its file large. */
export function flag(
  format: MagickFormat,
  { width = 200, height = 100, grain = 0, change = (_: IMagickImage): unknown => _ } = {},
) {
  const rgb = randomBytes(width * height * 3);
  const { abs, floor } = Math;
  for (let i = 0; i < rgb.length; i++) {
    const pixel = floor(i / 3);
    const isRed = pixel % width < width / 2 && pixel / width < height / 2;
    rgb[i] = abs(COLOURS[isRed ? 'red' : 'blue'][i % 3]! - (rgb[i]! * grain) / 255);
  }
  const settings = new MagickReadSettings({ format: MagickFormat.Rgb, width, height, depth: 8 });
  return ImageMagick.read(rgb, settings, (image) => {
    change(image);
    return image.write(format, (data) => Buffer.from(data));
  });
}

/** An image block of a result. `at` names the nearest known colour, at shares of the picture. */
export function seen({ data }: { data: string }) {
  return ImageMagick.read(Buffer.from(data, 'base64'), (image) => {
    const { width, height } = image;
    const rgb = image.getPixels((all) => all.toByteArray(0, 0, width, height, 'RGB')!.slice());
    const nameOf = (pixel: number) => {
      const distance = (colour: number[]) =>
        Math.hypot(...colour.map((value, channel) => value - rgb[pixel * 3 + channel]!));
      return Object.entries(COLOURS).sort(([, a], [, b]) => distance(a) - distance(b))[0]![0];
    };
    return {
      size: [width, height],
      at: (x: number, y: number) => nameOf(Math.floor(y * height) * width + Math.floor(x * width)),
      row: (y: number) =>
        Array.from({ length: width }, (_, x) => nameOf(Math.floor(y * height) * width + x)),
    };
  });
}
