import { createHash, randomUUID } from 'node:crypto';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** For its owner alone. It is written aside and renamed, so that a crash leaves the old file or the new. */
export async function writePrivately(
  file: string,
  content: string | Iterable<string>,
  { flush = true } = {},
): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = join(dirname(file), `.${randomUUID()}`);
  try {
    await writeFile(draft, content, { mode: 0o600, flush });
    await rename(draft, file);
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
