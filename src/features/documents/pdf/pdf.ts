import { invalid } from '@/core/failure';
import type { TextLine } from '@/features/pictures/picture';
import { decorationTest, pagesToSample, type PlacedPicture } from '../decoration';
import {
  checkPageCount,
  type DocumentFacts,
  type PageContent,
  type ParsedDocument,
  type PictureChoice,
  type PictureRequest,
  type Pixels,
  WHOLE,
  within,
} from '../parsed-document';
import { withGlyphs } from './glyphs';
import { imagesOf, type PdfImage } from './images';
import { textOf } from './layout';
import { loadPdfium, type Pdfium } from './pdfium';
import { textLinesOf } from './text-lines';

const PASSWORD_ERRORS = [4, 5];
/** `FPDF_ANNOT` and `FPDF_REVERSE_BYTE_ORDER`: with annotations, as RGBA. */
const RENDER_FLAGS = 0x01 | 0x10;
const WHITE = 0xffffffff;
/** Pixels to a point. A picture is drawn at its own resolution, but labels on it must stay readable. */
const LEAST_SCALE = 2;
const GREATEST_SCALE = 8;

export async function parsePdf(bytes: Uint8Array, name: string): Promise<ParsedDocument> {
  const pdfium = await loadPdfium();
  const buffer = pdfium.wasmExports.malloc(bytes.length);
  pdfium.HEAPU8.set(bytes, buffer);
  const handle = pdfium._FPDF_LoadMemDocument(buffer, bytes.length, 0);
  const error = pdfium._FPDF_GetLastError();
  const pdf = new Pdf(pdfium, handle, buffer);
  try {
    if (!handle && PASSWORD_ERRORS.includes(error))
      throw invalid(
        `${name} is protected by a password.`,
        'Open it, and save or print a copy without one.',
      );
    if (!handle) throw new Error('it is not a complete PDF.');
    checkPageCount(pdf.facts.pageCount);
    return pdf;
  } catch (failure) {
    pdf.close();
    throw failure;
  }
}

class Pdf implements ParsedDocument {
  readonly facts: DocumentFacts;
  private readonly contents: PageContent[] = [];
  private isDecoration?: (picture: PlacedPicture) => boolean;

  constructor(
    private readonly pdfium: Pdfium,
    private readonly handle: number,
    /** The file, which PDFium reads for as long as it is open. */
    private readonly buffer: number,
  ) {
    this.facts = { kind: 'pdf', pageCount: pdfium._FPDF_GetPageCount(handle) };
  }

  page(number: number): PageContent {
    return (this.contents[number] ??= this.withPage(number, (page) => ({
      text: withGlyphs(this.pdfium, page, textOf),
      pictures: this.picturesOn(page).length,
    })));
  }

  /** A picture is drawn as the page shows it, with any labels and arrows that lie on it. */
  picture({ page: number, picture, crop, longestSide }: PictureRequest): Pixels {
    const { pdfium } = this;
    return this.withPage(number, (page) => {
      const image = picture ? this.picturesOn(page)[picture - 1] : undefined;
      const box = within(image?.box ?? WHOLE, crop);
      const [across, down] = [pdfium._FPDF_GetPageWidth(page), pdfium._FPDF_GetPageHeight(page)];
      const ownScale = image
        ? Math.sqrt(image.pixels / (image.box.width * across * image.box.height * down))
        : Infinity;
      const scale = Math.min(
        longestSide / Math.max(box.width * across, box.height * down),
        Math.max(ownScale, LEAST_SCALE),
        GREATEST_SCALE,
      );
      const [pageWidth, pageHeight] = [Math.round(across * scale), Math.round(down * scale)];
      const width = Math.max(Math.round(box.width * pageWidth), 1);
      const height = Math.max(Math.round(box.height * pageHeight), 1);
      const [left, top] = [Math.round(box.left * pageWidth), Math.round(box.top * pageHeight)];

      const bitmap = pdfium._FPDFBitmap_Create(width, height, 1);
      pdfium._FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
      pdfium._FPDF_RenderPageBitmap(
        bitmap,
        page,
        -left,
        -top,
        pageWidth,
        pageHeight,
        0,
        RENDER_FLAGS,
      );
      const start = pdfium._FPDFBitmap_GetBuffer(bitmap);
      const rgba = pdfium.HEAPU8.slice(start, start + width * height * 4);
      pdfium._FPDFBitmap_Destroy(bitmap);
      return { rgba, width, height };
    });
  }

  textLines({ page: number, picture, crop }: PictureChoice): TextLine[] {
    return this.withPage(number, (page) => {
      const image = picture ? this.picturesOn(page)[picture - 1] : undefined;
      return textLinesOf(this.pdfium, page, within(image?.box ?? WHOLE, crop));
    });
  }

  close(): void {
    this.pdfium._FPDF_CloseDocument(this.handle);
    this.pdfium.wasmExports.free(this.buffer);
  }

  private picturesOn(page: number): PdfImage[] {
    return imagesOf(this.pdfium, page).filter((image) => {
      this.isDecoration ??= decorationTest(
        pagesToSample(this.facts.pageCount).map((number) =>
          this.withPage(number, (sampled) => imagesOf(this.pdfium, sampled)),
        ),
      );
      return !this.isDecoration(image);
    });
  }

  private withPage<T>(number: number, work: (page: number) => T): T {
    const page = this.pdfium._FPDF_LoadPage(this.handle, number - 1);
    if (!page) throw new Error(`page ${number} cannot be read.`);
    try {
      return work(page);
    } finally {
      this.pdfium._FPDF_ClosePage(page);
    }
  }
}
