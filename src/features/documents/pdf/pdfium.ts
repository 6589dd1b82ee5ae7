import { PDFiumModule } from '@hyzyla/pdfium';
import wasm from '@hyzyla/pdfium/pdfium.wasm';
import { readAsset } from '@/core/worker-side';

/** The functions of PDFium's C API that we call. The package's own wrapper has too few of them. */
type FunctionName =
  | `FPDF_${'InitLibrary' | 'LoadMemDocument' | 'GetLastError' | 'CloseDocument' | 'GetPageCount'}`
  | `FPDF_${'LoadPage' | 'ClosePage' | 'GetPageWidth' | 'GetPageHeight' | 'PageToDevice' | 'RenderPageBitmap'}`
  | `FPDFBitmap_${'Create' | 'FillRect' | 'GetBuffer' | 'Destroy'}`
  | `FPDFText_${'LoadPage' | 'ClosePage' | 'CountChars' | 'GetUnicode' | 'IsHyphen'}`
  | `FPDFText_${'GetCharOrigin' | 'GetCharBox' | 'GetMatrix' | 'GetFontSize' | 'GetFontInfo' | 'GetTextObject'}`
  | `FPDF${'Page' | 'FormObj'}_${'CountObjects' | 'GetObject'}`
  | `FPDFPageObj_${'GetType' | 'GetMatrix' | 'GetClipPath'}`
  | `FPDFClipPath_${'CountPaths' | 'CountPathSegments' | 'GetPathSegment'}`
  | `FPDFImageObj_${'GetImagePixelSize' | 'GetImageDataRaw'}`
  | 'FPDFPathSegment_GetPoint';

export type Pdfium = Record<`_${FunctionName}`, (...args: number[]) => number> & {
  /** Replaced whenever the memory grows. */
  HEAPU8: Uint8Array;
  wasmExports: { malloc(size: number): number; free(pointer: number): void };
  /** Where a function may write its results. */
  scratch: number;
};

export const SCRATCH_BYTES = 256;

let loading: Promise<Pdfium> | undefined;

export function loadPdfium(): Promise<Pdfium> {
  return (loading ??= (async () => {
    const load = PDFiumModule as unknown as (options: { wasmBinary: Buffer }) => Promise<Pdfium>;
    const pdfium = await load({ wasmBinary: readAsset(wasm) });
    pdfium._FPDF_InitLibrary();
    pdfium.scratch = pdfium.wasmExports.malloc(SCRATCH_BYTES);
    return pdfium;
  })());
}

/** The numbers that the last call wrote at `scratch`. */
export function results(
  { HEAPU8, scratch }: Pdfium,
  Type: typeof Float32Array | typeof Float64Array | typeof Int32Array,
  count: number,
): number[] {
  return Array.from(new Type(HEAPU8.buffer as ArrayBuffer, scratch, count));
}
