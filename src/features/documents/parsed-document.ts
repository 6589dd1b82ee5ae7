import { invalid } from '@/core/failure';
import { MB } from '@/core/size-limit';
import type { Box, Size, TextLine } from '@/features/pictures/picture';

export const MAX_DOCUMENT_BYTES = 200 * MB;
export const MAX_UNPACKED_BYTES = 1024 * MB;
const MAX_PAGES = 2000;

/** The line above a slide's notes in its text. */
export const NOTES_LABEL = '[Speaker notes]';

export interface DocumentFacts {
  kind: 'pdf' | 'pptx' | 'docx';
  pageCount: number;
  /** A Word file that does not record where its pages end. */
  pagesEstimated?: boolean;
}

export interface PageContent {
  text: string;
  /** How many, without logos and backgrounds that are on most pages. */
  pictures: number;
  /** A slide that the slide show skips. */
  hidden?: true;
}

export const WHOLE: Box = { left: 0, top: 0, width: 1, height: 1 };

export interface Pixels extends Size {
  rgba: Uint8Array;
}

/** A picture file inside a document, and the part of it that is wanted. */
export interface EmbeddedPicture {
  bytes: Uint8Array;
  /** As its name in the document ends. */
  ending: string;
  crop?: Box;
}

export interface PictureChoice {
  page: number;
  /** Counted from 1. Without it, a PDF gives the whole page. */
  picture?: number;
  crop?: Box;
}

export interface PictureRequest extends PictureChoice {
  /** In pixels, for what has to be drawn. */
  longestSide: number;
}

/** A document that is open in the worker. Pages count from 1, and the caller checks that they exist. */
export interface ParsedDocument {
  facts: DocumentFacts;
  page(page: number): PageContent | Promise<PageContent>;
  picture(request: PictureRequest): Pixels | Promise<EmbeddedPicture>;
  /** The text that is drawn as part of that picture. Only a PDF has any. */
  textLines?(choice: PictureChoice): TextLine[];
  close?(): void;
}

export function checkPageCount(count: number): void {
  if (count > MAX_PAGES)
    throw invalid(`The document has more than the limit of ${MAX_PAGES} pages.`, 'Split it.');
}

/** `inner`, which is in shares of `outer`, in shares of the whole. */
export function within(outer: Box, inner: Box = WHOLE): Box {
  return {
    left: outer.left + inner.left * outer.width,
    top: outer.top + inner.top * outer.height,
    width: inner.width * outer.width,
    height: inner.height * outer.height,
  };
}
