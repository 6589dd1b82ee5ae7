import {
  ImageMagick,
  type IMagickImage,
  MagickFormat,
  MagickImageCollection,
  MagickReadSettings,
} from '@imagemagick/magick-wasm';
import { invalid } from '@/core/failure';
import { unique } from '@/core/lists';
import { checkPixels, MAX_PIXELS, type PictureSource, type Size } from './picture';
import { drawSvg } from './svg';

/** ImageMagick is always told the format: left to guess, it would also run files that are programs. */
const FORMATS: Record<string, MagickFormat> = {
  png: MagickFormat.Png,
  apng: MagickFormat.Png,
  jpg: MagickFormat.Jpeg,
  gif: MagickFormat.Gif,
  webp: MagickFormat.WebP,
  avif: MagickFormat.Avif,
  heic: MagickFormat.Heic,
  tif: MagickFormat.Tiff,
  bmp: MagickFormat.Bmp,
  ico: MagickFormat.Ico,
  jxl: MagickFormat.Jxl,
  jp2: MagickFormat.Jp2,
  psd: MagickFormat.Psd,
};
/** Where in an animation its frames are taken. The first alone is often blank, as in stroke orders. */
const MOMENTS = [0, 1 / 3, 2 / 3, 1];
/** An SVG is drawn at twice its size and at least this large, so that small print can be read. */
const MIN_SVG_SIDE = 400;
const MAX_SVG_SIDE = 6000;

interface Needs {
  /** No more than this many pixels a side will be used. */
  side: number;
  /** Only the first frame of an animation. */
  isStill: boolean;
  /** It will get masks, which were placed on it as Anki shows it. */
  isCovered?: boolean;
}

/** Reads the source into `image`, upright. It gives warnings for the model. */
export function decode(
  image: IMagickImage,
  source: PictureSource,
  type: string,
  { side, isStill, isCovered }: Needs,
): string[] {
  if ('rgba' in source) {
    readPixels(image, source);
    return [];
  }
  const { name, bytes } = source;
  if (type === 'svg') {
    const drawing = drawSvg(name, bytes, (natural) =>
      Math.min(Math.max(2 * natural, MIN_SVG_SIDE), side, MAX_SVG_SIDE),
    );
    readPixels(image, drawing);
    return drawing.lacksLetters ? [`${name} has letters that no font here can draw.`] : [];
  }

  const format = FORMATS[type];
  if (!format)
    throw invalid(`${name} is not a picture of a type that can be drawn.`, 'Use a PNG or JPEG.');
  const settings = new MagickReadSettings({ format, frameIndex: 0, frameCount: 1 });
  image.ping(bytes, settings);
  checkPixels(name, image);
  if (!isStill && (type === 'gif' || type === 'webp') && readFrames(image, name, bytes, format))
    return [`${name} is an animation. Some of its frames are shown, from left to right.`];

  // A JPEG can be decoded at a fraction of its size, which saves most of the time and memory.
  const factor = side / Math.max(image.width, image.height);
  if (type === 'jpg' && factor < 1) {
    const size = [image.width, image.height].map((length) => Math.ceil(length * factor));
    settings.setDefine(format, 'size', size.join('x'));
  }
  let isCutOff = false;
  image.onWarning = ({ error }) => (isCutOff ||= /premature end/i.test(error.message));
  image.read(bytes, settings);
  // Anki's web engine ignores the orientation of a WebP.
  if (!isCovered || type !== 'webp') image.autoOrient();
  image.resetPage();
  return isCutOff ? [`${name} is damaged, so a part of it is missing.`] : [];
}

function readPixels(
  image: IMagickImage,
  { rgba, width, height }: { rgba: Uint8Array } & Size,
): void {
  image.read(rgba, new MagickReadSettings({ format: MagickFormat.Rgba, width, height, depth: 8 }));
}

/** Puts some frames side by side. False if there is only one, or too many to hold. */
function readFrames(
  image: IMagickImage,
  name: string,
  bytes: Uint8Array,
  format: MagickFormat,
): boolean {
  const settings = new MagickReadSettings({ format });
  const canBeRead = MagickImageCollection.use((frames) => {
    frames.ping(bytes, settings);
    const areas = frames.map(({ width, height, page }) =>
      Math.max(width * height, page.width * page.height),
    );
    checkPixels(name, image.page);
    return frames.length > 1 && frames.length * Math.max(...areas) <= MAX_PIXELS / 2;
  });
  if (!canBeRead) return false;
  ImageMagick.readCollection(bytes, settings, (frames) => {
    frames.coalesce();
    const chosen = unique(MOMENTS.map((moment) => Math.round(moment * (frames.length - 1))));
    for (let index = frames.length - 1; index >= 0; index--) {
      if (!chosen.includes(index)) frames.splice(index, 1)[0]?.dispose();
    }
    frames.appendHorizontally((strip) =>
      strip.write(MagickFormat.Miff, (data) => image.read(data)),
    );
  });
  return true;
}
