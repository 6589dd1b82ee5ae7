import {
  AlphaAction,
  ColorSpace,
  CompositeOperator,
  FilterType,
  type IMagickImage,
  initializeImageMagick,
  Interlace,
  MagickColor,
  MagickFormat,
  MagickGeometry,
  MagickImage,
} from '@imagemagick/magick-wasm';
import magickWasm from '@imagemagick/magick-wasm/magick.wasm';
import { Failure, invalid } from '@/core/failure';
import { readAsset, serve } from '@/core/worker-side';
import { decode } from './decode';
import { masksAsSvg } from './masks';
import type { Box, GreyPicture, Picture, PictureSource, RenderOptions, Size } from './picture';
import { drawSvg, loadSvgRenderer } from './svg';

type Layout = RenderOptions & { maxSide: number };
type Options = Layout & { maxBytes: number };
type Encoded = Omit<Picture, 'bytes' | 'warnings'> & { bytes: Uint8Array };

const JPEG_QUALITIES = [85, 65];
/** A drawing with nothing darker than this would vanish on white. */
const PALE = 200;

const ready = initializeImageMagick(readAsset(magickWasm));

/** `type` is the usual extension for what the bytes hold, or `rgba`. */
function render(
  source: PictureSource,
  type: string,
  options: Options,
): Promise<Encoded & { warnings: string[] }> {
  return draw(source, type, options, (image, warnings) => ({
    ...encode(image, options.maxBytes, type === 'jpg'),
    warnings,
  }));
}

function grey(source: PictureSource, type: string, options: Layout): Promise<GreyPicture> {
  return draw(source, type, options, (image) => {
    image.grayscale();
    image.depth = 8;
    const pixels = image.write(MagickFormat.Gray, (data) => data.slice());
    return { pixels, width: image.width, height: image.height };
  });
}

async function draw<T>(
  source: PictureSource,
  type: string,
  { crop, minSide = 0, maxSide, masks = [], overlays = [], ...options }: Layout,
  use: (image: IMagickImage, warnings: string[]) => T,
): Promise<T> {
  const isCovered = masks.length + overlays.length > 0;
  await Promise.all([ready, (isCovered || type === 'svg') && loadSvgRenderer()]);
  const image = MagickImage.create();
  try {
    const side = Math.ceil(maxSide / Math.min(crop?.width ?? 1, crop?.height ?? 1));
    const isStill = isCovered || !!crop || !!options.isStill;
    const warnings = decode(image, source, type, { side, isCovered, isStill });
    if (crop) cropTo(image, crop, source.name);
    const longer = Math.max(image.width, image.height);
    scale(image, Math.min(Math.max(longer, minSide), maxSide) / longer);
    image.colorSpace = ColorSpace.sRGB;
    flatten(image);
    for (const overlay of overlays) cover(image, overlay);
    if (masks.length > 0) cover(image, Buffer.from(masksAsSvg(masks, image)));
    return use(image, warnings);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw invalid(`${source.name} is damaged, and cannot be drawn.`, 'Replace the file.');
  } finally {
    image.dispose();
  }
}

function cropTo(image: IMagickImage, box: Box, name: string): void {
  const pixel = (share: number, length: number): number =>
    Math.round(Math.min(Math.max(share, 0), 1) * length);
  const [left, top] = [pixel(box.left, image.width), pixel(box.top, image.height)];
  const width = pixel(box.left + box.width, image.width) - left;
  const height = pixel(box.top + box.height, image.height) - top;
  if (!(width > 0 && height > 0))
    throw invalid(`The crop holds nothing of ${name}.`, 'Give it in shares, from 0 to 1.');
  image.crop(new MagickGeometry(left, top, width, height));
  image.resetPage();
}

function scale(image: IMagickImage, factor: number): void {
  if (factor === 1) return;
  const scaled = (length: number): number => Math.max(Math.round(length * factor), 1);
  stretch(image, { width: scaled(image.width), height: scaled(image.height) });
}

function stretch(image: IMagickImage, { width, height }: Size): void {
  const geometry = new MagickGeometry(width, height);
  geometry.ignoreAspectRatio = true;
  // Averaging is several times faster, and as good when many pixels become one.
  image.resize(geometry, image.width > 2 * width ? FilterType.Box : FilterType.Triangle);
}

/** Chats put a transparent picture on black or on white, as they like. */
function flatten(image: IMagickImage): void {
  if (!image.hasAlpha) return;
  image.backgroundColor = new MagickColor(isPale(image) ? '#303030' : '#ffffff');
  image.alpha(AlphaAction.Remove);
  image.alpha(AlphaAction.Off);
}

function isPale(image: IMagickImage): boolean {
  return image.getPixels((pixels) => {
    const rgba = pixels.toByteArray(0, 0, image.width, image.height, 'RGBA') ?? [];
    const at = (index: number): number => rgba[index] ?? 0;
    for (let i = 0; i < rgba.length; i += 4) {
      if (at(i + 3) > 32 && Math.min(at(i), at(i + 1), at(i + 2)) < PALE) return false;
    }
    return true;
  });
}

function cover(image: IMagickImage, svg: Uint8Array): void {
  const layer = MagickImage.create();
  try {
    const name = 'The file of masks';
    const side = Math.max(image.width, image.height);
    decode(layer, { name, ...drawSvg(name, svg, () => side) }, 'rgba', { side, isStill: true });
    if (layer.width !== image.width || layer.height !== image.height) stretch(layer, image);
    image.composite(layer, CompositeOperator.Over);
  } finally {
    layer.dispose();
  }
}

/** Drawings and text stay sharp as PNG, so that is tried first. Then quality goes, and then size. */
function encode(image: IMagickImage, maxBytes: number, isPhoto: boolean): Encoded {
  const write = (format: MagickFormat, quality: number): Pick<Encoded, 'bytes' | keyof Size> => {
    image.quality = quality;
    const bytes = image.write(format, (data) => data.slice());
    return { bytes, width: image.width, height: image.height };
  };
  image.strip();
  image.depth = 8;
  image.settings.interlace = Interlace.NoInterlace;
  // For PNG, the tens are zlib's level and the units are the filter.
  const png = isPhoto ? undefined : write(MagickFormat.Png, 41);
  if (png && png.bytes.length <= maxBytes) return { ...png, mimeType: 'image/png', ext: 'png' };
  for (;;) {
    let length = 0;
    for (const quality of JPEG_QUALITIES) {
      const jpeg = write(MagickFormat.Jpeg, quality);
      length = jpeg.bytes.length;
      if (length <= maxBytes) return { ...jpeg, mimeType: 'image/jpeg', ext: 'jpg' };
    }
    if (Math.max(image.width, image.height) <= 16)
      throw invalid('There is no room for another picture.', 'Ask for fewer at a time.');
    scale(image, 0.9 * Math.sqrt(maxBytes / length));
  }
}

const methods = { render, grey };
export type PictureMethods = typeof methods;
serve(methods);
