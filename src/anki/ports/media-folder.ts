import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { isLoopback } from '@/config/loopback';
import { currentJob } from '@/core/job';
import { Backend, type Location } from '../client/backend';
import { AnkiClient } from '../client/client';

export interface FileOnDisk {
  path: string;
  size: number;
}

/**
 * Anki's media folder, where this process can see it. AnkiConnect cannot tell a file's size, and
 * sends a file only whole, as base64, with Anki's window frozen meanwhile.
 */
@Injectable()
export class MediaFolder {
  private lastSeen?: { at: Location; folder: string };

  constructor(
    private readonly anki: AnkiClient,
    private readonly backend: Backend,
  ) {}

  /** Undefined if the file is not over `minBytes`, is missing, or cannot be read from here. */
  async largeFile(name: string, minBytes: number): Promise<FileOnDisk | undefined> {
    const location = await this.localAnki();
    if (!location) return undefined;
    // A small file costs no request. For a large one we ask again, as the profile may have changed.
    const known = this.lastSeen?.at === location ? this.lastSeen.folder : undefined;
    if (known && !findLarge(known, name, minBytes)) return undefined;

    const folder = await this.anki.call('getMediaDirPath');
    this.lastSeen = { at: location, folder };
    return findLarge(folder, name, minBytes);
  }

  /** The names without those of folders and empty files, as far as that can be seen from here. */
  async withContent(names: string[]): Promise<string[]> {
    if (names.length === 0 || !(await this.localAnki())) return names;
    const folder = await this.anki.call('getMediaDirPath');
    return names.filter((name) => {
      const entry = entryAt(join(folder, name));
      return !entry || (!entry.isDirectory() && entry.size > 0);
    });
  }

  /** Call it when Anki has a large file that was not found here. */
  forget(): void {
    this.lastSeen = undefined;
  }

  private async localAnki(): Promise<Location | undefined> {
    const job = currentJob();
    const location = await this.backend.locate((message) => job.progress(message));
    return isLoopback(new URL(location.url).hostname) ? location : undefined;
  }
}

function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Synchronous, so that the caller's next call to Anki still shares a request with its neighbours. */
function findLarge(folder: string, name: string, minBytes: number): FileOnDisk | undefined {
  const path = join(folder, basename(name).normalize('NFC'));
  try {
    accessSync(path, constants.R_OK);
    const file = lstatSync(path);
    return file.isFile() && file.size > minBytes ? { path, size: file.size } : undefined;
  } catch {
    return undefined;
  }
}
