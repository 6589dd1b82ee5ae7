import { createHash } from 'node:crypto';
import { type Box, overlap } from '@/features/pictures/picture';
import type { PlacedPicture } from '../decoration';
import { WHOLE } from '../parsed-document';
import { type Pdfium, results } from './pdfium';

const IMAGE_OBJECT = 3;
const FORM_OBJECT = 5;
/** A page is measured on a grid of this many steps. */
const GRID = 100_000;
/** As a share of the page. Smaller images are bullets, rules and the like. */
const SHORTEST_SIDE = 0.03;

export interface PdfImage extends PlacedPicture {
  /** The part of the page where it shows. */
  box: Box;
  /** How many pixels its visible part has. */
  pixels: number;
}

export type Point = [x: number, y: number];
/** Takes a point of a page or of a form within it to the grid. */
type Projection = (point: Point) => Point;

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** The grid lies on the page as it is shown, whatever its rotation. */
export function projectionOf(pdfium: Pdfium, page: number): Projection {
  const { scratch } = pdfium;
  return ([x, y]) => {
    pdfium._FPDF_PageToDevice(page, 0, 0, GRID, GRID, 0, x, y, scratch, scratch + 4);
    return results(pdfium, Int32Array, 2) as Point;
  };
}

export function imagesOf(pdfium: Pdfium, page: number): PdfImage[] {
  const { scratch } = pdfium;
  const search = (objects: number[], project: Projection, visible: Box): PdfImage[] =>
    objects.flatMap((object) => {
      const type = pdfium._FPDFPageObj_GetType(object);
      if (type !== IMAGE_OBJECT && type !== FORM_OBJECT) return [];
      pdfium._FPDFPageObj_GetMatrix(object, scratch);
      const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = results(pdfium, Float32Array, 6);
      const inner: Projection = ([x, y]) => project([a * x + c * y + e, b * x + d * y + f]);
      const clipped = clipsOf(pdfium, object)
        .map((path) => boundsOf(path.map(project)))
        .reduce(overlap, visible);
      if (type === FORM_OBJECT) {
        const members = range(pdfium._FPDFFormObj_CountObjects(object));
        return search(
          members.map((index) => pdfium._FPDFFormObj_GetObject(object, index)),
          inner,
          clipped,
        );
      }
      // An image fills the unit square of its own space.
      const whole = boundsOf([inner([0, 0]), inner([0, 1]), inner([1, 0]), inner([1, 1])]);
      const box = overlap(clipped, whole);
      if (Math.min(box.width, box.height) < SHORTEST_SIDE) return [];
      pdfium._FPDFImageObj_GetImagePixelSize(object, scratch, scratch + 4);
      const [width = 0, height = 0] = results(pdfium, Int32Array, 2);
      const area = box.width * box.height;
      const pixels = (width * height * area) / (whole.width * whole.height);
      return { box, area, pixels, fingerprint: fingerprintOf(pdfium, object) };
    });

  const objects = range(pdfium._FPDFPage_CountObjects(page)).map((index) =>
    pdfium._FPDFPage_GetObject(page, index),
  );
  return search(objects, projectionOf(pdfium, page), WHOLE);
}

/** The points of each path that clips an object. A slide's cropped picture is exported as a clipped one. */
function clipsOf(pdfium: Pdfium, object: number): Point[][] {
  const clip = pdfium._FPDFPageObj_GetClipPath(object);
  return range(pdfium._FPDFClipPath_CountPaths(clip)).map((path) =>
    range(pdfium._FPDFClipPath_CountPathSegments(clip, path)).map((index) => {
      const segment = pdfium._FPDFClipPath_GetPathSegment(clip, path, index);
      pdfium._FPDFPathSegment_GetPoint(segment, pdfium.scratch, pdfium.scratch + 4);
      return results(pdfium, Float32Array, 2) as Point;
    }),
  );
}

function fingerprintOf(pdfium: Pdfium, image: number): string {
  const size = pdfium._FPDFImageObj_GetImageDataRaw(image, 0, 0);
  const buffer = pdfium.wasmExports.malloc(size);
  pdfium._FPDFImageObj_GetImageDataRaw(image, buffer, size);
  const hash = createHash('sha1').update(pdfium.HEAPU8.subarray(buffer, buffer + size));
  pdfium.wasmExports.free(buffer);
  return hash.digest('base64');
}

export function boundsOf(points: Point[]): Box {
  const extreme = (pick: typeof Math.min, axis: 0 | 1): number =>
    points.reduce((found, point) => pick(found, point[axis]), points[0]?.[axis] ?? 0) / GRID;
  const [left, top] = [extreme(Math.min, 0), extreme(Math.min, 1)];
  return { left, top, width: extreme(Math.max, 0) - left, height: extreme(Math.max, 1) - top };
}
