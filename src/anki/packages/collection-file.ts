import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdtemp, open, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { AnkiClient } from '../client/client';
import { Failure, messageOf } from '@/core/failure';
import { ifMissing } from '@/core/files';
import { removeAbandoned } from '@/core/folders';
import { log } from '@/core/log';
import type { Database } from './database';

const SCRATCH_PREFIX = 'anki-mcp-package-';
const LOG_HEADER_BYTES = 32;
const COPY_ATTEMPTS = 5;

/**
 * Reads the collection's file for data that AnkiConnect does not give, such as guids.
 * The file is only copied, never opened as a database. Anki is asked only for its path.
 */
@Injectable()
export class CollectionFile {
  constructor(private readonly anki: AnkiClient) {}

  /** Reads a fresh copy. Gives `undefined` if the file cannot be copied, as when Anki is on another computer. */
  async read<T>(query: (collection: Database) => T): Promise<T | undefined> {
    const [file, { withDatabase }] = await Promise.all([this.path(), import('./database.js')]);
    return inScratchFolder(tmpdir(), async (folder) => {
      const copy = join(folder, 'collection');
      try {
        await copyOpenDatabase(file, copy);
      } catch (error) {
        log.debug({ file, reason: messageOf(error) }, "The collection's file cannot be read");
        return undefined;
      }
      return withDatabase(copy, query);
    });
  }

  /** Runs `work` with a temporary folder beside the collection. A sandboxed Anki cannot see the system's temporary folder. */
  async inSharedFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const file = await this.path();
    if (!existsSync(file)) throw ankiIsElsewhere();
    return inScratchFolder(dirname(file), work);
  }

  /** Whether a program has the file open. If none does, Anki is using another file with the same path. */
  async isOpen(): Promise<boolean> {
    return existsSync(`${await this.path()}-wal`);
  }

  /** Whether Anki sees the files that we write here. The test file is empty, so Anki's sync ignores it. */
  async isShared(): Promise<boolean> {
    const pattern = SCRATCH_PREFIX + randomUUID();
    const file = join(await this.mediaFolder(), pattern);
    try {
      await writeFile(file, '');
    } catch {
      return false;
    }
    try {
      return (await this.anki.call('getMediaFilesNames', { pattern })).length > 0;
    } finally {
      await rm(file, { force: true, maxRetries: 3 });
    }
  }

  mediaFolder(): Promise<string> {
    return this.anki.call('getMediaDirPath');
  }

  private async path(): Promise<string> {
    return (await this.mediaFolder()).replace(/\.media$/, '.anki2');
  }
}

export function ankiIsElsewhere(): Failure {
  return new Failure(
    'unsupported',
    "A package needs Anki on the server's computer, and its collection cannot be read from here.",
    'The user can use File > Import or File > Export in Anki.',
  );
}

export async function inScratchFolder<T>(
  parent: string,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  await removeAbandoned(parent, SCRATCH_PREFIX).catch(() => undefined);
  const folder = await mkdtemp(join(parent, SCRATCH_PREFIX));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/**
 * Anki may write meanwhile. Whatever changes in the database is in its write-ahead log first, so
 * copying the log last gives a whole state, unless the log was started anew, which changes its header.
 */
async function copyOpenDatabase(file: string, copy: string): Promise<void> {
  for (let attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
    const header = await logHeader(file);
    await copyFile(file, copy);
    await rm(`${copy}-wal`, { force: true });
    await copyFile(`${file}-wal`, `${copy}-wal`).catch(ifMissing);
    if (header === (await logHeader(file))) return;
  }
  throw new Error('Anki keeps writing to it.');
}

async function logHeader(file: string): Promise<string | undefined> {
  const wal = await open(`${file}-wal`).catch(ifMissing);
  try {
    const header = await wal?.read({ buffer: Buffer.alloc(LOG_HEADER_BYTES) });
    return header?.buffer.toString('hex');
  } finally {
    await wal?.close();
  }
}
