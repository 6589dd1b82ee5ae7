import { createWriteStream } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { type Database, isSchema11, withDatabase } from './database';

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

/** Anki's `PackageMetadata` with version 1, which means `collection.anki2` and uncompressed media. */
const OLDEST_FORMAT = Buffer.from([8, 1]);
const STORED = { compress: false };

/**
 * Writes a package for AnkiConnect's `importPackage`, which has a different importer behind it
 * before and after Anki 26.09. Each gets its own database, so that neither changes a shared note type:
 *
 * - The older reads `collection.anki21`. It needs every note type, and skips one that is not newer.
 * - The newer reads what `meta` names. It merges every note type that it is given, and needs no shared one.
 */
export async function writeArchive(path: string, content: Content): Promise<void> {
  const { database: forOlder, media, sharedTypeIds } = content;
  const forNewer = `${forOlder}.newer`;
  withDatabase(forOlder, (database) => backdateTypes(database, sharedTypeIds));
  await copyFile(forOlder, forNewer);
  withDatabase(forNewer, (database) => removeTypes(database, sharedTypeIds));

  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error): unknown => output.destroy(error);
  zip.on('error', fail);
  zip.addBuffer(OLDEST_FORMAT, 'meta');
  zip.addFile(forOlder, 'collection.anki21', STORED);
  zip.addFile(forNewer, 'collection.anki2', STORED);
  zip.addBuffer(Buffer.from(JSON.stringify({ ...media.map(({ name }) => name) })), 'media');
  media.forEach((file, index) =>
    zip.addReadStreamLazy(String(index), STORED, (give) => {
      file.open().then((stream) => give(null, stream.on('error', fail)), fail);
    }),
  );
  zip.end();
  await pipeline(output, createWriteStream(path));
}

function backdateTypes(database: Database, ids: number[]): void {
  for (const id of ids) {
    database.exec(
      isSchema11(database)
        ? `update col set models = json_set(models, '$."${id}".mod', 0)`
        : `update notetypes set mtime_secs = 0 where id = ${id}`,
    );
  }
}

function removeTypes(database: Database, ids: number[]): void {
  for (const id of ids) {
    database.exec(
      isSchema11(database)
        ? `update col set models = json_remove(models, '$."${id}"')`
        : `delete from notetypes where id = ${id}`,
    );
  }
}
