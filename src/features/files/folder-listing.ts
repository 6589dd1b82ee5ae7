import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { type Failure, invalid, messageOf } from '@/core/failure';
import { currentJob } from '@/core/job';
import { isInside } from './user-files';

const MAX_FILES = 10_000;
/** With attachments, other files and subfolders. */
export const MAX_ENTRIES = 100_000;
/** What iCloud leaves in place of a file that it has not downloaded. */
const PLACEHOLDER = /^\.(.+)\.icloud$/;

/** Names are relative to the folder, with `/` between their parts, and in NFC on every system. */
export interface FolderListing {
  files: { name: string; path: string }[];
  /** The files and subfolders whose content is not known. */
  unread: { name: string; reason: string }[];
  emptyFolders: string[];
}

/** Settings, version control, trash and packages. */
export function isIgnored(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules' || name === '__MACOSX';
}

/** Lists the wanted files in and below a real path. No link is followed, so all of them lie inside it. */
export async function listFolder(root: string, wanted: RegExp): Promise<FolderListing> {
  const listing: FolderListing = { files: [], unread: [], emptyFolders: [] };
  const folders = [{ name: '', path: root }];
  let entryCount = 0;
  for (const folder of folders) {
    currentJob().signal?.throwIfAborted();
    const entries = await readdir(folder.path, { withFileTypes: true }).catch((error: unknown) => {
      if (!folder.name) throw invalid(`${root} cannot be read: ${messageOf(error)}`);
      listing.unread.push({ name: folder.name, reason: `It cannot be read: ${messageOf(error)}` });
    });
    if (!entries) continue;
    entryCount += entries.length;
    if (entryCount > MAX_ENTRIES) throw tooMany('100,000 files and subfolders of any kind');
    if (entries.every(({ name }) => isIgnored(name))) listing.emptyFolders.push(folder.name);

    const nameOf = (own: string): string =>
      (folder.name ? `${folder.name}/${own}` : own).normalize('NFC');
    for (const entry of entries) {
      const [name, path] = [nameOf(entry.name), join(folder.path, entry.name)];
      const [, absent = ''] = PLACEHOLDER.exec(entry.name) ?? [];
      if (wanted.test(absent))
        listing.unread.push({ name: nameOf(absent), reason: 'iCloud has not downloaded it.' });
      if (isIgnored(entry.name)) continue;
      if (entry.isDirectory()) folders.push({ name, path });
      else if (entry.isFile() && wanted.test(name)) listing.files.push({ name, path });
      else if (entry.isSymbolicLink() && !(await leadsInside(path, root)))
        listing.unread.push({ name, reason: 'It is a link to nothing inside the folder.' });
    }
    if (listing.files.length > MAX_FILES) throw tooMany('10,000 files of notes');
  }
  const collator = new Intl.Collator('en', { numeric: true });
  listing.files.sort((a, b) => collator.compare(a.name, b.name));
  return listing;
}

/** What such a link leads to is listed under its own name. */
function leadsInside(link: string, root: string): Promise<boolean> {
  return realpath(link).then(
    (target) => isInside(target, root),
    () => false,
  );
}

function tooMany(limit: string): Failure {
  return invalid(`A folder can hold at most ${limit}.`, 'Import its subfolders one by one.');
}
