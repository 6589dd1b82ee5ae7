import { createWriteStream } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { upgradeScheduler } from './cards';
import { withDatabase } from './database';
import { backdateNoteType, removeNoteType } from './note-types';

export interface PackagedFile {
  name: string;
  open(): Promise<Readable>;
}

interface Content {
  /** The path of a collection's database. */
  database: string;
  media: PackagedFile[];
  /** Note types in the database that the user's collection has too, with the same fields and templates. */
  sharedTypeIds: number[];
}

interface Entries {
  /** The path of each, by its name in the archive. */
  databases: Record<string, string>;
  media: PackagedFile[];
  meta?: Buffer;
  /** Whether to compress the databases. Pictures and sound are compressed already. */
  compress: boolean;
}

/** Anki's `PackageMetadata` with version 1, which means `collection.anki2` and uncompressed media. */
const OLDEST_FORMAT = Buffer.from([8, 1]);

/**
 * Writes a package for AnkiConnect's `importPackage`, which has a different importer behind it
 * before and after Anki 26.09. Each gets its own database, so that neither changes a shared note type:
 *
 * - The older reads `collection.anki21`. It needs every note type, and skips one that is not newer.
 *   It takes a database of that name to have the current scheduler.
 * - The newer reads what `meta` names. It merges every note type that it is given, and needs no shared one.
 */
export async function writeForImport(path: string, content: Content): Promise<void> {
  const { database: forOlder, media, sharedTypeIds } = content;
  const forNewer = `${forOlder}.newer`;
  await copyFile(forOlder, forNewer);
  withDatabase(forOlder, (database) => {
    sharedTypeIds.forEach((id) => backdateNoteType(database, id));
    upgradeScheduler(database);
  });
  withDatabase(forNewer, (database) => sharedTypeIds.forEach((id) => removeNoteType(database, id)));
  const databases = { 'collection.anki21': forOlder, 'collection.anki2': forNewer };
  await writeArchive(path, { databases, media, meta: OLDEST_FORMAT, compress: false });
}

/** Writes a package for the user to keep or to share. */
export function writeForExport(
  path: string,
  database: string,
  media: PackagedFile[],
): Promise<void> {
  return writeArchive(path, {
    databases: { 'collection.anki21': database },
    media,
    compress: true,
  });
}

async function writeArchive(
  path: string,
  { databases, media, meta, compress }: Entries,
): Promise<void> {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error): unknown => output.destroy(error);
  zip.on('error', fail);
  if (meta) zip.addBuffer(meta, 'meta');
  for (const [name, file] of Object.entries(databases)) zip.addFile(file, name, { compress });
  zip.addBuffer(Buffer.from(JSON.stringify({ ...media.map(({ name }) => name) })), 'media');
  media.forEach((file, index) =>
    zip.addReadStreamLazy(String(index), { compress: false }, (give) => {
      file.open().then((stream) => give(null, stream.on('error', fail)), fail);
    }),
  );
  zip.end();
  await pipeline(output, createWriteStream(path));
}
