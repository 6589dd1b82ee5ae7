import { Injectable } from '@nestjs/common';
import { RESULT_MEDIA_BYTES } from '@/anki/ports/media';
import { Failure, invalid } from '@/core/failure';
import { counted } from '@/core/numbers';
import { MAX_SIDE, type Picture } from '@/features/pictures/picture';
import { Pictures } from '@/features/pictures/pictures';
import { mediaTypeOf } from '@/text/media-type';
import type { OpenDocument } from './open-document';
import type { EmbeddedPicture, PictureChoice, Pixels } from './parsed-document';

const LARGEST_ANIMATION = 5_000_000;

@Injectable()
export class DocumentPictures {
  constructor(private readonly pictures: Pictures) {}

  /** A picture for a card. It is the document's own file if that is whole, small, and of a type that Anki shows. */
  async take(document: OpenDocument, choice: PictureChoice): Promise<Buffer> {
    await checkChoice(document, choice);
    const found = await document.picture({ ...choice, longestSide: MAX_SIDE });
    if ('bytes' in found && !found.crop) {
      const bytes = Buffer.from(found.bytes);
      if (await isFitForCard(bytes)) return bytes;
    }
    return (await this.encode(found, nameOf(document, choice))).bytes;
  }

  /** A picture for the model to look at. The choice must exist. */
  async preview(
    document: OpenDocument,
    choice: PictureChoice,
    limits: { maxSide: number; maxBytes: number },
  ): Promise<Picture> {
    const found = await document.picture({ ...choice, longestSide: limits.maxSide });
    return this.encode(found, nameOf(document, choice), limits);
  }

  private encode(found: Pixels | EmbeddedPicture, name: string, limits = {}): Promise<Picture> {
    if ('rgba' in found) return this.pictures.render({ name, ...found }, limits);
    if (/^\.(emf|wmf|emz|wmz)$/.test(found.ending)) {
      throw new Failure(
        'unsupported',
        `${name} is a Windows drawing (${found.ending}), which neither Anki nor a chat can show.`,
        'Have the user export the document as PDF, and take the picture from that.',
      );
    }
    return this.pictures.render({ name, bytes: found.bytes }, { crop: found.crop, ...limits });
  }
}

function nameOf({ name }: OpenDocument, { page, picture = 1 }: PictureChoice): string {
  return `Picture ${picture} on page ${page} of ${name}`;
}

async function checkChoice(
  document: OpenDocument,
  { page, picture }: PictureChoice,
): Promise<void> {
  const { pictures } = await document.page(page);
  const isPdf = document.facts.kind === 'pdf';
  if (picture === undefined ? isPdf || pictures === 1 : picture >= 1 && picture <= pictures) return;
  const drawing = isPdf
    ? 'Leave picture out for the whole page, or pass crop for a part of it.'
    : 'Only the pages of a PDF can be drawn whole: for shapes and charts, have the user export one.';
  throw invalid(
    `Page ${page} of ${document.name} has ${counted(pictures, 'picture')}.`,
    pictures > 0 ? `Pass picture, from 1 to ${pictures}. ${drawing}` : drawing,
  );
}

async function isFitForCard(bytes: Buffer): Promise<boolean> {
  const { canGoAsItIs, sizeOf } = await import('../pictures/headers.js');
  const mime = (await mediaTypeOf(bytes))?.mime ?? '';
  // Scaling a GIF would stop its animation.
  if (mime === 'image/gif' && bytes.length <= LARGEST_ANIMATION) {
    const { width = Infinity, height = Infinity } = sizeOf(bytes) ?? {};
    return Math.max(width, height) <= MAX_SIDE;
  }
  return bytes.length <= RESULT_MEDIA_BYTES && canGoAsItIs(bytes, mime);
}
