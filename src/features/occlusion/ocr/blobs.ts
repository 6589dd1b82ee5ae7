import type { Box, GreyPicture } from '@/features/pictures/picture';

/** What counts as ink: all that is darker than `level`, or all that is lighter. */
export interface Ink {
  level: number;
  isLight: boolean;
}

/** A connected patch of ink, in pixels. */
export interface Blob extends Box {
  /** The share of its box that is ink. */
  fill: number;
}

interface Patch {
  left: number;
  top: number;
  right: number;
  bottom: number;
  area: number;
  mergedInto?: Patch;
}

/** A row's stretch of ink. */
interface Run {
  start: number;
  end: number;
  patch: Patch;
}

export function isInk(value: number, { level, isLight }: Ink): boolean {
  return value < level !== isLight;
}

export function blobsOf(picture: GreyPicture, ink: Ink, minSide: number): Blob[] {
  const { pixels, width, height } = picture;
  const patches: Patch[] = [];
  let above: Run[] = [];
  for (let y = 0; y < height; y++) {
    const row = pixels.subarray(y * width, (y + 1) * width);
    const runs: Run[] = [];
    for (let end = 0, first = 0; ;) {
      const start = skip(row, end, ink.level, ink.isLight);
      if (start === width) break;
      end = skip(row, start, ink.level, !ink.isLight);
      let patch: Patch = { left: start, top: y, right: end, bottom: y + 1, area: end - start };
      const own = patch;
      while ((above[first]?.end ?? Infinity) < start) first++;
      for (let at = first; (above[at]?.start ?? Infinity) <= end; at++)
        patch = merge(patch, rootOf((above[at] as Run).patch));
      if (patch === own) patches.push(own);
      runs.push({ start, end, patch });
    }
    above = runs;
  }
  return patches
    .filter(
      (patch) =>
        !patch.mergedInto &&
        Math.max(patch.right - patch.left, patch.bottom - patch.top) >= minSide,
    )
    .map(({ left, top, right, bottom, area }) => {
      const [width, height] = [right - left, bottom - top];
      return { left, top, width, height, fill: area / (width * height) };
    });
}

/** The end of the stretch from `start` that is darker than `level`, or of the one that is not. */
function skip(row: Uint8Array, start: number, level: number, isDark: boolean): number {
  let x = start;
  if (isDark) while (x < row.length && (row[x] as number) < level) x++;
  else while (x < row.length && (row[x] as number) >= level) x++;
  return x;
}

function rootOf(patch: Patch): Patch {
  let root = patch;
  while (root.mergedInto) root = root.mergedInto;
  return root;
}

function merge(patch: Patch, into: Patch): Patch {
  if (patch === into) return into;
  patch.mergedInto = into;
  into.left = Math.min(into.left, patch.left);
  into.top = Math.min(into.top, patch.top);
  into.right = Math.max(into.right, patch.right);
  into.bottom = Math.max(into.bottom, patch.bottom);
  into.area += patch.area;
  return into;
}
