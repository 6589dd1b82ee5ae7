import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type MediaFile, NO_ROOM, RESULT_MEDIA_BYTES } from '@/anki/ports/media';
import { Failure, failureAsValue, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { LazyWorker, WorkerStopped } from '@/core/lazy-worker';
import { setNewest, sum } from '@/core/lists';
import { mediaTypeOf } from '@/text/media-type';
import {
  checkPixels,
  type GreyPicture,
  MAX_SIDE,
  type Picture,
  type PictureSource,
  type RenderOptions,
} from './picture';
import type { PictureMethods } from './pictures.worker';

const TIMEOUT_MS = 45_000;
/** Sounds cannot be made smaller, but must leave this much for each picture. */
const MIN_PICTURE_BYTES = 30_000;
/** A card's pictures are sent with its question, and again with its answer. */
const REMEMBERED_PICTURES = 20;

type Attached = MediaFile & { bytes: Buffer; mimeType: string };

/** Makes pictures that a model can see. */
@Injectable()
export class Pictures {
  private readonly worker = new LazyWorker<PictureMethods>('pictures');
  private readonly recent = new Map<string, Picture>();

  /** An upright, opaque PNG or JPEG within the limits. Only an SVG is enlarged unasked. */
  async render(source: PictureSource, options: RenderOptions = {}): Promise<Picture> {
    const { maxSide = MAX_SIDE, maxBytes = RESULT_MEDIA_BYTES } = options;
    const key = keyOf(source, options);
    const picture =
      this.recent.get(key) ??
      (await this.renderInWorker(source, { ...options, maxSide, maxBytes }));
    setNewest(this.recent, key, picture, REMEMBERED_PICTURES);
    for (const warning of picture.warnings) currentJob().warn(warning);
    return picture;
  }

  /** The picture's brightness, for reading its text. */
  grey(source: PictureSource, sides: { minSide: number; maxSide: number }): Promise<GreyPicture> {
    return this.inWorker(source, (type, limits) =>
      this.worker.call('grey', [source, type, { ...sides, isStill: true }], limits),
    );
  }

  /** The files of one result, in their order, with its room shared among them. */
  async fit(files: MediaFile[]): Promise<MediaFile[]> {
    const ofKind = (kind: string): Attached[] =>
      files.filter((file): file is Attached => !!file.bytes && !!file.mimeType?.startsWith(kind));
    // The smallest goes first, so that the larger ones get the room that it leaves.
    const pictures = ofKind('image/').sort((a, b) => a.bytes.length - b.bytes.length);
    const reserved = sum(pictures.map(({ bytes }) => Math.min(bytes.length, MIN_PICTURE_BYTES)));
    const fitted = new Map<MediaFile, MediaFile>();
    let room = RESULT_MEDIA_BYTES;
    for (const sound of ofKind('audio/')) {
      const { name, bytes } = sound;
      if (bytes.length <= room - reserved) room -= padded(bytes.length);
      else fitted.set(sound, { name, leftOut: `${name} is left out: ${NO_ROOM}` });
    }
    for (const [index, picture] of pictures.entries()) {
      const share = Math.floor(room / (pictures.length - index) / 3) * 3;
      const file = await this.fitOne(picture, share);
      room -= padded(file.bytes?.length ?? 0);
      fitted.set(picture, file);
    }
    return files.map((file) => fitted.get(file) ?? file);
  }

  private async fitOne(file: Attached, maxBytes: number): Promise<MediaFile> {
    const { name, bytes, mimeType } = file;
    const { canGoAsItIs } = await import('./headers.js');
    if (bytes.length <= maxBytes && canGoAsItIs(bytes, mimeType)) return file;
    const picture = await this.render({ name, bytes }, { maxBytes }).catch(failureAsValue);
    if (picture instanceof Failure) return { name, leftOut: picture.explanation };
    return { name, bytes: picture.bytes, mimeType: picture.mimeType };
  }

  private async renderInWorker(
    source: PictureSource,
    options: Parameters<PictureMethods['render']>[2],
  ): Promise<Picture> {
    const picture = await this.inWorker(source, (type, limits) =>
      this.worker.call('render', [source, type, options], limits),
    );
    return { ...picture, bytes: asBuffer(picture.bytes) };
  }

  private async inWorker<T>(
    source: PictureSource,
    call: (type: string, limits: { timeoutMs: number; signal?: AbortSignal }) => Promise<T>,
  ): Promise<T> {
    const { sizeOf } = await import('./headers.js');
    const type = 'bytes' in source ? (await mediaTypeOf(asBuffer(source.bytes)))?.ext : 'rgba';
    const size = 'bytes' in source ? type !== 'svg' && sizeOf(source.bytes) : source;
    if (size) checkPixels(source.name, size);
    const { signal } = currentJob();
    return call(type ?? '', { timeoutMs: TIMEOUT_MS, signal }).catch((error: unknown) => {
      if (!(error instanceof WorkerStopped)) throw error;
      const lacking = error.timedOut ? 'time' : 'memory';
      throw invalid(`${source.name} takes too much ${lacking} to draw.`, 'Use a simpler copy.');
    });
  }
}

/** Base64 takes bytes in threes. */
const padded = (length: number): number => Math.ceil(length / 3) * 3;

const asBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer =>
  Buffer.from(buffer, byteOffset, length);

function keyOf(source: PictureSource, { overlays = [], ...options }: RenderOptions): string {
  const hash = createHash('sha1').update('bytes' in source ? source.bytes : source.rgba);
  for (const overlay of overlays) hash.update(overlay);
  return JSON.stringify([
    hash.digest('hex'),
    source.name,
    'rgba' in source && source.width,
    options,
  ]);
}
