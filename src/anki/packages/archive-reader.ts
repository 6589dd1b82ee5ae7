import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { Decompress } from 'fzstd';
import { PbfReader } from 'pbf';
import yauzl from 'yauzl';
import { z } from 'zod';
import { Failure, invalid, messageOf } from '@/core/failure';
import { sum } from '@/core/lists';
import { MB, tooLarge } from '@/core/size-limit';
import type { PackagedFile } from './archive-writer';

const MAX_DATABASE_BYTES = 1024 * MB;
const MAX_MEDIA_LIST_BYTES = 64 * MB;
const MAX_MEDIA_BYTES = 4096 * MB;
const MAX_FILES = 500_000;
/** Zstandard can turn 4 bytes into 128 kB, so a slice of this size becomes at most 32 MB. */
const SLICE_BYTES = 1024;
/** The decompressor holds its window in memory. Anki's has 2 MB. */
const MAX_WINDOW_BYTES = 128 * MB;
/** Anki's default format, in which every entry is compressed with Zstandard. */
const COMPRESSED_DATABASE = 'collection.anki21b';
/** Newest first. Beside a newer one, the oldest holds only a note that asks to update Anki. */
const DATABASES = [COMPRESSED_DATABASE, 'collection.anki21', 'collection.anki2'];

/** The files in an `.apkg`, in any of Anki's three formats. */
export class Archive {
  private constructor(
    private readonly zip: yauzl.ZipFile,
    private readonly entries: Map<string, yauzl.Entry>,
  ) {}

  static async open(file: string): Promise<Archive> {
    const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(file, {
      autoClose: false,
    });
    if (zip.entryCount > MAX_FILES) {
      zip.close();
      throw invalid(`The package has more files than the limit of ${MAX_FILES}.`);
    }
    const entries = new Map<string, yauzl.Entry>();
    await new Promise((resolve, reject) => {
      zip.on('entry', (entry: yauzl.Entry) => entries.set(entry.fileName, entry));
      zip.on('end', resolve).on('error', reject);
    }).catch((error: unknown) => {
      zip.close();
      throw error;
    });
    return new Archive(zip, entries);
  }

  close(): void {
    this.zip.close();
  }

  async extractDatabase(path: string): Promise<void> {
    const name = DATABASES.find((name) => this.entries.has(name)) ?? 'collection';
    const count = this.limit("The package's collection", MAX_DATABASE_BYTES, [name]);
    await pipeline(await this.read(name, count), createWriteStream(path));
  }

  async media(): Promise<PackagedFile[]> {
    if (!this.entries.has('media')) return [];
    const countList = this.limit("The package's list of media", MAX_MEDIA_LIST_BYTES, ['media']);
    const list = await buffer(await this.read('media', countList));
    const namesByEntry = this.entries.has(COMPRESSED_DATABASE)
      ? mediaNames(list)
      : z.record(z.string(), z.string()).parse(JSON.parse(list.toString()));
    const count = this.limit("The package's media", MAX_MEDIA_BYTES, Object.keys(namesByEntry));
    return Object.entries(namesByEntry)
      .filter(([entry]) => this.entries.has(entry))
      .map(([entry, name]) => {
        if (/[/\\]|^\.*$/.test(name)) throw new Error(`"${name}" is not the name of a media file.`);
        return { name: name.normalize(), open: () => this.read(entry, count) };
      });
  }

  /** Refuses entries whose listed sizes are over the limit. Zstandard lists none, so bytes are counted too. */
  private limit(what: string, maxBytes: number, names: string[]): Count {
    const listed = sum(names.map((name) => this.entries.get(name)?.uncompressedSize ?? 0));
    if (listed > maxBytes) throw tooLarge(what, maxBytes);
    const sizes = new Map<string, number>();
    let total = 0;
    return (name, size) => {
      total += size - (sizes.get(name) ?? 0);
      sizes.set(name, size);
      if (total > maxBytes) throw tooLarge(what, maxBytes);
    };
  }

  private async read(name: string, count: Count): Promise<Readable> {
    const entry = this.entries.get(name);
    if (!entry) throw new Error(`it holds no ${name}.`);
    const open = promisify<yauzl.Entry, Readable>(this.zip.openReadStream.bind(this.zip));
    const isCompressed = this.entries.has(COMPRESSED_DATABASE);
    async function* parts(source: AsyncIterable<Buffer>): AsyncIterable<Uint8Array> {
      let size = 0;
      try {
        for await (const part of isCompressed ? decompressed(source) : source) {
          count(name, (size += part.length));
          yield part;
        }
      } catch (error) {
        if (error instanceof Failure) throw error;
        throw invalid(`The package is damaged in its entry "${name}": ${messageOf(error)}`);
      }
    }
    return Readable.from(parts(await open(entry)), { objectMode: false });
  }
}

/** Called with the bytes of an entry read so far, and throws above the limit. An entry that is read again counts once. */
type Count = (name: string, size: number) => void;

async function* decompressed(source: AsyncIterable<Buffer>): AsyncIterable<Uint8Array> {
  const parts: Uint8Array[] = [];
  const zstd = new Decompress((part) => void parts.push(Buffer.from(part)));
  let isFirst = true;
  for await (const chunk of source) {
    if (isFirst && windowBytes(chunk) > MAX_WINDOW_BYTES)
      throw tooLarge("The package's compression window", MAX_WINDOW_BYTES);
    isFirst = false;
    for (let start = 0; start < chunk.length; start += SLICE_BYTES) {
      zstd.push(chunk.subarray(start, start + SLICE_BYTES));
      yield* parts.splice(0);
    }
  }
  zstd.push(new Uint8Array(), true);
  yield* parts;
}

/** From a Zstandard frame's header. A frame of a single segment has its whole content as its window. */
function windowBytes(frame: Buffer): number {
  const descriptor = frame.readUInt8(4);
  const isSingleSegment = descriptor & 0x20;
  if (!isSingleSegment) return 2 ** (10 + (frame.readUInt8(5) >> 3));
  const sizeBytes = 2 ** (descriptor >> 6);
  return frame.readUIntLE(5, Math.min(sizeBytes, 6));
}

/** Anki's `MediaEntries` message. A file's position in it is its name in the archive. */
function mediaNames(message: Uint8Array): string[] {
  const [ENTRY, NAME] = [1, 1];
  const readName = (field: number, names: string[], reader: PbfReader): unknown =>
    field === NAME && names.push(reader.readString());
  return new PbfReader(message).readFields<string[]>(
    (field, names, reader) => field === ENTRY && reader.readMessage(readName, names),
    [],
  );
}
