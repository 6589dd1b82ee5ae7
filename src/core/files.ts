import { createHash, randomUUID } from 'node:crypto';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const LOCK_CODES = ['EPERM', 'EACCES', 'EBUSY'];
const LOCK_WAITS_MS = [10, 50, 200, 500, 1000, 2000, 4000];

/** On Windows a virus scanner or an indexer holds a new file for a moment, and a rename then fails. */
export async function renameWhenFree(
  from: string,
  to: string,
  platform = process.platform,
): Promise<void> {
  for (const wait of platform === 'win32' ? LOCK_WAITS_MS : []) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (!LOCK_CODES.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      await sleep(wait);
    }
  }
  return rename(from, to);
}

/** For its owner alone. It is written aside and renamed, so that a crash leaves the old file or the new. */
export async function writePrivately(
  file: string,
  content: Parameters<typeof writeFile>[1],
  { flush = true } = {},
): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = join(dirname(file), `.${randomUUID()}`);
  try {
    await writeFile(draft, content, { mode: 0o600, flush });
    await renameWhenFree(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

/** A short stand-in for a text, such as a path or an address, that is safe in a file's name. */
export function keyFor(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

/** For `.catch()`: a file that is not there becomes `undefined`. */
export function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code === 'ENOENT') return undefined;
  throw error;
}
