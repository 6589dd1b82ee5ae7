// Finds out which of a package's files the collection has, and names the others so that none replaces a file.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { normalizeMediaName } from '@/text/media-names';
import { attempt } from '@/core/failure';
import { currentJob } from '@/core/job';
import type { PackagedFile } from './archive-writer';

export interface MatchedFile extends PackagedFile {
  /** The collection has this content under `name` already. */
  exists: boolean;
}

/** With `toStore`, a new file gets a name that `storeMediaFile` keeps. An importer keeps any. */
export async function matchFile(
  file: PackagedFile,
  mediaFolder: string,
  toStore: boolean,
): Promise<MatchedFile> {
  currentJob().signal?.throwIfAborted();
  const isTaken = (name: string): boolean => existsSync(join(mediaFolder, name));
  const ownNames = [file.name, file.name.toLowerCase()];
  if (!toStore && !ownNames.some(isTaken)) return { ...file, exists: false };

  const hash = await sha1(await file.open());
  const ending = extname(file.name);
  // As Anki's own import names a file whose name is taken.
  const hashed = `${file.name.slice(0, file.name.length - ending.length)}-${hash}${ending}`;
  const shortest = hash + ending.toLowerCase().replace(/[^.\w]/g, '');
  const names = [...ownNames, hashed, hashed.toLowerCase(), shortest];
  for (const name of names.filter(isTaken)) {
    const existingHash = await sha1(createReadStream(join(mediaFolder, name)));
    if (existingHash === hash) return { ...file, name, exists: true };
  }
  const isUsable = (name: string): boolean =>
    !isTaken(name) && (!toStore || attempt(() => normalizeMediaName(name, undefined)) === name);
  return { ...file, name: names.find(isUsable) ?? shortest, exists: false };
}

async function sha1(stream: Readable): Promise<string> {
  const hash = createHash('sha1');
  for await (const chunk of stream as AsyncIterable<Buffer>) hash.update(chunk);
  return hash.digest('hex');
}
