import type { Load } from '@/text/css/cascade';
import { decodeFileName } from '@/text/media-names';

/** Where a card believes that it is. Nothing is ever requested from there. */
export const PAGE_ADDRESS = 'http://127.0.0.1/';

/** The text of each file that was looked for, or null if the media folder has none to give. */
export type Files = ReadonlyMap<string, string | null>;

/** The name of the script or style sheet at this address, if that is in the media folder. */
export function fileNameAt(address: string): string | undefined {
  const url = URL.canParse(address, PAGE_ADDRESS) ? new URL(address, PAGE_ADDRESS) : undefined;
  if (url?.origin !== new URL(PAGE_ADDRESS).origin) return undefined;
  const name = decodeFileName(url.pathname.slice(1));
  return /^[^/\\]+\.(m?js|css)$/i.test(name) ? name : undefined;
}

/** Serves the files that are at hand, and notes each name, so that the others can be fetched. */
export function loaderOf(files: Files, wanted: Set<string>): Load {
  return (address) => {
    const name = fileNameAt(address);
    if (name) wanted.add(name);
    return (name && files.get(name)) ?? undefined;
  };
}
