import type { MediaPort } from '@/anki/ports/media';
import { groupBy, listSome, unique } from '@/core/lists';
import { repairedName } from '@/text/media-names';
import type { Finding } from './finding';

export interface MediaReport {
  findings: Finding[];
  missing: string[];
  unused: string[];
}

/** A note, and a file that it needs. */
export type Use = [noteId: number, name: string];

/**
 * Gives the findings of Anki's Check Media. That cannot be called for a read: it renames files, rewrites
 * notes and empties the undo history. `otherUses` reads the notes that are not selected.
 */
export async function checkMedia(
  media: MediaPort,
  uses: Use[],
  otherUses: () => Promise<Use[]>,
): Promise<MediaReport> {
  const files = await media.checkedNames();
  const keyOf = (await ignoresCase(media, files))
    ? (name: string): string => repairedName(name).toLowerCase()
    : repairedName;
  const present = new Set(files.map(keyOf));
  const broken = uses.filter(([, name]) => !present.has(keyOf(name)));

  const notIn = (found: Use[], names: string[]): string[] => {
    const used = new Set(found.map(([, name]) => keyOf(name)));
    return names.filter((name) => !used.has(keyOf(name)));
  };
  // A name that begins with `_` is kept for templates.
  const spare = notIn(uses, files).filter((name) => !name.startsWith('_'));
  return {
    findings: [...groupBy(broken, ([noteId]) => noteId)].map(([noteId, own]) => ({
      noteIds: [noteId],
      problem: `Missing: ${listSome(unique(own.map(([, name]) => name)), 3)}.`,
    })),
    missing: unique(broken.map(([, name]) => name)).sort(),
    unused: spare.length > 0 ? notIn(await otherUses(), spare).sort() : [],
  };
}

/** Whether Anki's disk takes a name in any letter case, as those of Windows and macOS do. */
async function ignoresCase(media: MediaPort, files: string[]): Promise<boolean> {
  const names = new Set(files);
  const name = files.find((file) => /^[\w.-]+$/.test(file) && !names.has(file.toUpperCase()));
  return name !== undefined && media.opens(name.toUpperCase());
}
