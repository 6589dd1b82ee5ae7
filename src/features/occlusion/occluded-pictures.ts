import { readFile } from 'node:fs/promises';
import { parse } from 'node:path';
import { Injectable } from '@nestjs/common';
import { MediaPort } from '@/anki/ports/media';
import { Failure, invalid } from '@/core/failure';
import { MB } from '@/core/size-limit';
import type { Spool } from '@/core/spool';
import { type IncomingFile, keepPicture, type MediaSource } from '@/features/media/media-intake';
import { Pictures } from '@/features/pictures/pictures';
import { mediaTypeOf } from '@/text/media-type';

/** Enough for the small print of a poster, and little enough for a phone. */
export const MAX_STORED_SIDE = 3200;
const MAX_STORED_BYTES = 4 * MB;
/** An SVG has no pixels of its own to keep. */
const SVG_SIDE = 2000;

export interface OccludedPicture extends IncomingFile {
  bytes: Buffer;
}

type Load = (source: MediaSource) => Promise<IncomingFile>;

/** Loads the picture of an image occlusion note. */
@Injectable()
export class OccludedPictures {
  constructor(
    private readonly media: MediaPort,
    private readonly pictures: Pictures,
  ) {}

  /**
   * Masks fit only a picture that every Anki app shows alike, by day and by night. So any other than an
   * upright, opaque PNG or JPEG is redrawn as one. The mask editor cannot open an SVG at all.
   */
  async load(source: MediaSource, load: Load, spool: Spool): Promise<OccludedPicture> {
    const file = await this.fileOf(source, load, spool);
    const bytes = await readFile(file.content.file);
    const mime = (await mediaTypeOf(bytes))?.mime ?? '';
    if (!mime.startsWith('image/'))
      throw invalid(`${file.name} is not a picture.`, 'Give a picture, or a PDF with page.');

    const { canGoAsItIs, isOpaqueStill } = await import('../pictures/headers.js');
    if (isOpaqueStill(bytes, mime) && canGoAsItIs(bytes, mime, MAX_STORED_SIDE))
      return { ...file, bytes };
    const maxSide = mime === 'image/svg+xml' ? SVG_SIDE : MAX_STORED_SIDE;
    const redrawn = await this.pictures.render(
      { name: file.name, bytes },
      { maxSide, maxBytes: MAX_STORED_BYTES, isStill: true },
    );
    const kept = await keepPicture(redrawn.bytes, file.name, parse(file.name).name, spool);
    return { ...file, ...kept, bytes: redrawn.bytes };
  }

  /** `filename` alone means a file that the collection has. */
  private async fileOf(source: MediaSource, load: Load, spool: Spool): Promise<IncomingFile> {
    const { path, url, data, filename, ...part } = source;
    if ((path ?? url ?? data) !== undefined) return load(source);
    if (filename === undefined) throw invalid('picture needs one of path, url, data and filename.');
    const name = await this.media.storedName(filename);
    const bytes = name && (await this.media.bytes(name));
    if (!bytes) {
      throw new Failure(
        'notFound',
        `There is no media file "${filename}".`,
        'getMediaFilesNames lists them. For a file on disk, pass path.',
      );
    }
    return Object.keys(part).length > 0
      ? load({ ...part, data: bytes.toString('base64'), filename: name })
      : { name, kind: 'picture', content: await spool.keep(bytes) };
  }
}
