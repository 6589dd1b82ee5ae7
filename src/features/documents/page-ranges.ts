import { invalid } from '@/core/failure';
import { ascending, unique } from '@/core/lists';
import { counted } from '@/core/numbers';

const MAX_RANGES = 2000;

/** The pages that `3-7,12` or `20-` names, in the document's order. A range may run past the end. */
export function parsePages(given: string | undefined, pageCount: number): number[] {
  const ranges = given?.split(',').filter((range) => range.trim()) ?? [];
  if (ranges.length > MAX_RANGES)
    throw invalid(
      `pages has ${ranges.length} ranges, and the limit is ${MAX_RANGES}.`,
      'Join neighbouring pages, like "3-7,12".',
    );
  const pages = (ranges.length > 0 ? unique(ranges) : ['1-']).flatMap((range) => {
    const [, first, dash, last] = /^(\d+)(?: *([-–]) *(\d+)?)?$/.exec(range.trim()) ?? [];
    const [start, end] = [Number(first), Number(dash ? (last ?? Infinity) : first)];
    if (!(start >= 1 && end >= start))
      throw invalid(
        `"${range.trim()}" is not a page or a range of pages.`,
        'Pages count from 1. Write them like "3-7,12".',
      );
    checkPage(start, pageCount);
    return Array.from(
      { length: Math.min(end, pageCount) - start + 1 },
      (_, index) => start + index,
    );
  });
  return ascending(unique(pages));
}

export function checkPage(page: number, pageCount: number): void {
  if (page < 1 || page > pageCount)
    throw invalid(`There is no page ${page}: the document has ${counted(pageCount, 'page')}.`);
}

/** The reverse of `parsePages`. */
export function formatPages(pages: readonly number[]): string {
  return pages
    .map((page, index) => {
      const [follows, isFollowed] = [pages[index - 1] === page - 1, pages[index + 1] === page + 1];
      if (follows) return isFollowed ? '' : `-${page}`;
      return index === 0 ? `${page}` : `,${page}`;
    })
    .join('');
}
