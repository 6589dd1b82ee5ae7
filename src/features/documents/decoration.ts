import { spread } from '@/core/lists';

const SAMPLED_PAGES = 12;
const LARGEST_LOGO = 0.06;
const SMALLEST_BACKGROUND = 0.95;

export interface PlacedPicture {
  /** Equal for pictures with the same content. */
  fingerprint: string;
  /** The share of the page that it covers, if that is known. */
  area?: number;
}

export function pagesToSample(pageCount: number): number[] {
  return spread(
    Array.from({ length: pageCount }, (_, index) => index + 1),
    SAMPLED_PAGES,
  );
}

/**
 * Tells logos and backgrounds from content: they are on most pages, and small or as large as the page.
 * The size matters, since a diagram may stay on the screen for several slides.
 */
export function decorationTest(sample: PlacedPicture[][]): (picture: PlacedPicture) => boolean {
  return ({ fingerprint, area }) => {
    if (area === undefined || (area > LARGEST_LOGO && area < SMALLEST_BACKGROUND)) return false;
    const pages = sample.filter((page) => page.some((other) => other.fingerprint === fingerprint));
    return pages.length >= 2 && pages.length > sample.length / 2;
  };
}
