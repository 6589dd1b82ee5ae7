import { createHash, randomUUID } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { removeAbandoned } from './folders';

/** A file's content, held on our disk. */
export const mediaContent = z.object({ hash: z.string(), size: z.number(), file: z.string() });
export type MediaContent = z.output<typeof mediaContent>;

/** For a file that Anki stored by itself. A package can hold gigabytes, which are not fetched to be hashed. */
export const UNREAD: MediaContent = { hash: '', size: 0, file: '' };

export function hashOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}

export async function hashOfFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) hash.update(chunk);
  return hash.digest('hex');
}

/**
 * One call's copies of media files. They keep large files out of memory, and Anki reads the very
 * bytes that were checked. It is not in the system's temporary folder, which sandboxes hide.
 */
export class Spool {
  private folder?: Promise<string>;

  private constructor(private readonly parent: string) {}

  static async using<T>(home: string, work: (spool: Spool) => Promise<T>): Promise<T> {
    const spool = new Spool(join(home, 'spool'));
    try {
      return await work(spool);
    } finally {
      await spool.folder
        ?.then((folder) => rm(folder, { recursive: true, force: true }))
        .catch(() => undefined);
    }
  }

  async keep(bytes: Buffer): Promise<MediaContent> {
    const hash = hashOf(bytes);
    const file = join(await (this.folder ??= this.open()), hash);
    await writeFile(file, bytes);
    return { hash, size: bytes.length, file };
  }

  async keepCopyOf(path: string): Promise<MediaContent> {
    const file = join(await (this.folder ??= this.open()), randomUUID());
    await copyFile(path, file, constants.COPYFILE_FICLONE);
    return { hash: await hashOfFile(file), size: (await stat(file)).size, file };
  }

  private async open(): Promise<string> {
    await mkdir(this.parent, { recursive: true, mode: 0o700 });
    await removeAbandoned(this.parent, 'call-');
    return mkdtemp(join(this.parent, 'call-'));
  }
}
