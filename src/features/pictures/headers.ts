// What a picture's bytes tell without being decoded.
import { imageSize } from 'image-size';
import { MAX_SIDE, type Size } from './picture';

/* eslint-disable no-control-regex -- These match bytes. */
/** An EXIF orientation other than upright, in either byte order. */
const TURNED = /\x01\x12\0\x03\0\0\0\x01\0[\x02-\x08]|\x12\x01\x03\0\x01\0\0\0[\x02-\x08]\0/;
/** A JPEG frame with four channels. */
const CMYK = /\xff[\xc0-\xc2]\0\x14\x08/;
const GIF_FRAME = '\0\x21\xf9\x04';
/* eslint-enable no-control-regex */

const PNG_COLOUR_TYPE_AT = 25;

/** For each type that models take: whether a file has its end, and is a still picture in RGB. */
const IS_PLAIN: Record<string, (file: string) => boolean> = {
  'image/png': (file) => file.includes('IEND'),
  'image/jpeg': (file) =>
    file.lastIndexOf('\xff\xd9') > file.lastIndexOf('\xff\xda') && !CMYK.test(file),
  'image/gif': (file) =>
    file.endsWith('\0;') && file.indexOf(GIF_FRAME) === file.lastIndexOf(GIF_FRAME),
  'image/webp': (file) =>
    Buffer.from(file.slice(4, 8), 'latin1').readUInt32LE() + 8 <= file.length &&
    !file.includes('ANMF'),
};

/** Undefined if the header is damaged, or of a type that is not known here. */
export function sizeOf(bytes: Uint8Array): Size | undefined {
  try {
    return imageSize(bytes);
  } catch {
    return undefined;
  }
}

/** A picture that a model's API cannot take makes it refuse the whole conversation. */
export function canGoAsItIs(bytes: Buffer, mimeType: string, maxSide = MAX_SIDE): boolean {
  const isPlain = IS_PLAIN[mimeType];
  const size = isPlain && sizeOf(bytes);
  if (!size?.width || !size.height || Math.max(size.width, size.height) > maxSide) return false;
  const file = bytes.toString('latin1');
  return isPlain?.(file) === true && !TURNED.test(file);
}

/** Whether a file is a JPEG, or a PNG that has neither transparency nor animation. */
export function isOpaqueStill(bytes: Buffer, mimeType: string): boolean {
  if (mimeType !== 'image/png') return mimeType === 'image/jpeg';
  const hasAlpha = ((bytes[PNG_COLOUR_TYPE_AT] ?? 0) & 4) !== 0;
  return !hasAlpha && !bytes.subarray(0, bytes.indexOf('IDAT')).includes('tRNS');
}
