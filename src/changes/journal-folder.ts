import { constants, createReadStream } from 'node:fs';
import { chmod, copyFile, mkdir, open, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Failure } from '@/core/failure';
import { ifMissing, writePrivately } from '@/core/files';
import { sum } from '@/core/lists';
import type { MediaContent } from '@/core/spool';
import type { Change } from './change';
import { type Entry, type Header, JOURNAL_FORMAT, type Names } from './journal-entry';
import { kindOf, journalFactsOf } from './kinds';

const DAY_MS = 86_400_000;
const KEPT_MS = 90 * DAY_MS;
/** A rating can be undone only right away, and there are many. */
const RATINGS_KEPT_MS = DAY_MS;
const MAX_BYTES = 1024 ** 3;
const MAX_HEADER_BYTES = 8192;
const LINES_AT_ONCE = 2000;
const ENTRY_FILE = 'entry.jsonl';

/**
 * One collection's entries. Each has a folder, with the media files that it replaced or deleted and one
 * file of JSON lines: the header, the names, then a change a line. Only the server that made an entry
 * writes to it, so any number of servers can share the journal with no lock.
 */
export class JournalFolder {
  constructor(readonly path: string) {}

  /** Newest first. */
  async ids(): Promise<string[]> {
    const names = (await readdir(this.path).catch(ifMissing)) ?? [];
    return names
      .filter((name) => /^[0-9a-z]+$/.test(name))
      .sort()
      .reverse();
  }

  /** Nothing for an entry that is damaged, not yet written, or of a later format. */
  async header(id: string): Promise<Header | undefined> {
    const file = await open(this.fileOf(id)).catch(ifMissing);
    if (!file) return undefined;
    try {
      const { buffer } = await file.read(Buffer.alloc(MAX_HEADER_BYTES));
      const header = JSON.parse(buffer.toString('utf8', 0, buffer.indexOf('\n'))) as Header;
      return header.format === JOURNAL_FORMAT ? header : undefined;
    } catch {
      return undefined;
    } finally {
      await file.close();
    }
  }

  async read(id: string): Promise<Entry> {
    const lines: unknown[] = [];
    for await (const line of createInterface(createReadStream(this.fileOf(id)))) {
      lines.push(JSON.parse(line));
    }
    const [header, names, ...changes] = lines as [Header, Names, ...Change[]];
    if (!changes.every((change) => kindOf(change)?.schema.safeParse(change).success)) {
      throw new Failure(
        'unsupported',
        `The journal's entry ${id} is damaged, or is from a newer version of this server.`,
        'Nothing was changed.',
      );
    }
    for (const replaced of replacedFiles(changes))
      replaced.file = join(this.path, id, replaced.hash);
    return { header, names, changes };
  }

  async keepMedia({ header, changes }: Entry): Promise<void> {
    for (const before of replacedFiles(changes)) {
      const copy = join(this.path, header.id, before.hash);
      await mkdir(join(this.path, header.id), { recursive: true, mode: 0o700 });
      await copyFile(before.file, copy, constants.COPYFILE_FICLONE);
      await chmod(copy, 0o600);
    }
  }

  /** A rating is not worth waiting for the disk. */
  write({ header, names, changes }: Entry): Promise<void> {
    const flush = header.rating === undefined;
    return writePrivately(this.fileOf(header.id), linesOf([header, names, ...changes]), { flush });
  }

  remove(id: string): Promise<void> {
    return rm(join(this.path, id), { recursive: true, force: true });
  }

  /** The oldest go first, since an entry needs the new ids that later ones tell of. The newest stays. */
  async prune(): Promise<void> {
    let bytes = 0;
    for (const [place, id] of (await this.ids()).entries()) {
      const { size, changedAt } = await this.measure(id);
      const header = await this.header(id);
      const age = Date.now() - (header?.at ?? changedAt);
      const isStale = age > (header?.rating === undefined ? KEPT_MS : RATINGS_KEPT_MS);
      if (!isStale) bytes += size;
      if (isStale || (bytes > MAX_BYTES && place > 0)) await this.remove(id);
    }
  }

  private async measure(id: string): Promise<{ size: number; changedAt: number }> {
    const folder = join(this.path, id);
    const names = ['.', ...((await readdir(folder).catch(ifMissing)) ?? [])];
    const files = await Promise.all(names.map((name) => stat(join(folder, name)).catch(ifMissing)));
    return { size: sum(files.map((file) => file?.size ?? 0)), changedAt: files[0]?.mtimeMs ?? 0 };
  }

  private fileOf(id: string): string {
    return join(this.path, id, ENTRY_FILE);
  }
}

function replacedFiles(changes: Change[]): MediaContent[] {
  return changes.flatMap((change) => journalFactsOf(change).replacedFile ?? []);
}

function* linesOf(values: unknown[]): Generator<string> {
  for (let start = 0; start < values.length; start += LINES_AT_ONCE) {
    const lines = values.slice(start, start + LINES_AT_ONCE).map((value) => JSON.stringify(value));
    // A line reader breaks at these two, and JSON leaves them as they are.
    yield `${lines.join('\n')}\n`.replace(
      /[\u2028\u2029]/g,
      (c) => `\\u${c.charCodeAt(0).toString(16)}`,
    );
  }
}
