import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type MediaFile, RESULT_MEDIA_BYTES } from '@/anki/ports/media';
import { Failure, failureAsValue, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { MAX_SIDE } from '@/features/pictures/picture';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { DocumentPictures } from './document-pictures';
import { Documents } from './documents';
import { type OpenDocument, type Page, pagesOfOnlyPictures } from './open-document';
import { formatPages, parsePages } from './page-ranges';
import type { PictureChoice } from './parsed-document';

/** Characters of JSON for the pages and the list of those that are left. The rest of a result is for hints and warnings. */
const ROOM = 21_000;
/** With more in one result, each would be too small to read. */
const MOST_DRAWN_PAGES = 4;
const MOST_PICTURES = 8;
/** Of a single page. Some clients refuse a message with more. */
const MOST_IMAGES = 20;
const SMALLER_SIDE = 1100;

export const readDocumentInput = {
  ...param.place,
  pages: param.pages,
  from: z.int().min(0).optional().describe('From next, within a long page'),
  show: param.flag.describe("See a PDF's pages, or slides' pictures"),
};
export const readDocumentOutput = {
  pageCount: out.number,
  pages: z.array(
    z.object({
      page: out.number,
      text: out.text,
      pictures: out.number,
      hidden: out.flag.optional(),
    }),
  ),
  /** What each attached image is, in order. */
  shown: z.array(z.object({ page: out.number, picture: out.number.optional() })).optional(),
  hasMore: out.flag,
  /** The arguments that read on. */
  next: z.object({ pages: out.text, from: out.number.optional() }).optional(),
};

type Request = InputOf<typeof readDocumentInput>;
type Result = OutputOf<typeof readDocumentOutput> & { attachments?: MediaFile[] };

@Injectable()
export class DocumentReading {
  constructor(
    private readonly documents: Documents,
    private readonly pictures: DocumentPictures,
  ) {}

  async read(request: Request): Promise<Result> {
    const document = await this.documents.open(request);
    const { pageCount } = document.facts;
    const numbers = parsePages(request.pages, pageCount);
    if (!request.show) await document.requireText();
    const { pages, images, next } = await fill(document, numbers, request);
    warnAbout(document, pages, request);
    return {
      pageCount,
      pages,
      ...(request.show && (await this.show(document, images))),
      hasMore: next !== undefined,
      next,
      hint: next && 'To read on, call again with the arguments in next.',
    };
  }

  private async show(
    document: OpenDocument,
    wanted: PictureChoice[],
  ): Promise<Pick<Result, 'shown' | 'attachments'>> {
    if (wanted.length > MOST_IMAGES)
      currentJob().warn(
        `Only the first ${MOST_IMAGES} of this page's pictures are shown. To see all, have the user export a PDF.`,
      );
    const images = wanted.slice(0, MOST_IMAGES);
    const limits = {
      maxSide: images.length > 2 ? SMALLER_SIDE : MAX_SIDE,
      // A multiple of three takes no padding in base64.
      maxBytes: 3 * Math.floor(RESULT_MEDIA_BYTES / images.length / 3),
    };
    const shown: PictureChoice[] = [];
    const attachments: MediaFile[] = [];
    for (const image of images) {
      const picture = await this.pictures.preview(document, image, limits).catch(failureAsValue);
      if (picture instanceof Failure) {
        currentJob().warn(picture.explanation);
        continue;
      }
      shown.push(image);
      attachments.push({
        name: `Page ${image.page}`,
        bytes: picture.bytes,
        mimeType: picture.mimeType,
      });
    }
    return { shown, attachments };
  }
}

/** As many whole pages as fit in a result. A page that alone is too long comes in parts. */
async function fill(
  document: OpenDocument,
  numbers: number[],
  { from = 0, show }: Request,
): Promise<{ pages: Page[]; images: PictureChoice[]; next?: Result['next'] }> {
  const pages: Page[] = [];
  const images: PictureChoice[] = [];
  const isPdf = document.facts.kind === 'pdf';
  let room = ROOM - formatPages(numbers).length;
  for await (const whole of document.pages(numbers)) {
    const start = pages.length === 0 ? from : 0;
    if (start > whole.text.length)
      throw invalid(
        `Page ${whole.page} has only ${whole.text.length} characters, so from cannot be ${from}.`,
      );
    const page = { ...whole, text: whole.text.slice(start) };
    const own = show && start === 0 ? imagesOf(page, isPdf) : [];
    const size = JSON.stringify(page).length + 1;
    const rest = (): string => formatPages(numbers.filter((number) => number >= page.page));
    if (
      pages.length > 0 &&
      (size > room ||
        images.length + own.length >
          Math.max(images.length, isPdf ? MOST_DRAWN_PAGES : MOST_PICTURES))
    )
      return { pages, images, next: { pages: rest() } };
    images.push(...own);
    if (size > room) {
      const text = firstPart(page.text, room);
      return {
        pages: [{ ...page, text }],
        images,
        next: { pages: rest(), from: start + text.length },
      };
    }
    pages.push(page);
    room -= size;
  }
  return { pages, images };
}

function imagesOf({ page, pictures }: Page, isPdf: boolean): PictureChoice[] {
  if (isPdf) return [{ page }];
  return Array.from({ length: pictures }, (_, index) => ({ page, picture: index + 1 }));
}

/** The start of a text that fits in `room` as JSON. It ends after a space or line break, if one is near. */
function firstPart(text: string, room: number): string {
  let part = text.slice(0, room);
  while (JSON.stringify(part).length > room) part = part.slice(0, 0.9 * part.length);
  const end = Math.max(part.lastIndexOf('\n'), part.lastIndexOf(' ')) + 1;
  return end > part.length / 2 ? part.slice(0, end) : part.replace(/[\ud800-\udbff]$/, '');
}

function warnAbout({ facts }: OpenDocument, pages: Page[], { show }: Request): void {
  const job = currentJob();
  const textless = pagesOfOnlyPictures(pages);
  if (!show && textless.length > 0)
    job.warn(
      `These pages are scanned or hold only pictures, which show: true lets you see: ${formatPages(textless)}.`,
    );
  if (facts.pagesEstimated)
    job.warn(
      "This file does not record where its pages end, so the page numbers may differ from Word's.",
    );
  if (show && facts.kind !== 'pdf' && pages.every(({ pictures }) => pictures === 0))
    job.warn('These pages have no pictures. To see shapes and charts, have the user export a PDF.');
}
