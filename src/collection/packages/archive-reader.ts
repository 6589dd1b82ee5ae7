import { createWriteStream } from 'node:fs';
import { type Readable, Transform } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { Decompress } from 'fzstd';
import { PbfReader } from 'pbf';
import yauzl from 'yauzl';
import { z } from 'zod';
import { MB, tooLarge } from '../outside/size-limit';
import type { PackagedFile } from './archive-writer';

const MAX_DATABASE_BYTES = 1024 * MB;
const MAX_MEDIA_LIST_BYTES = 64 * MB;
const MAX_MEDIA_BYTES = 4096 * MB;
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
    const count = byteLimit("The package's collection", MAX_DATABASE_BYTES);
    await pipeline(await this.read(name, count), createWriteStream(path));
  }

  async media(): Promise<PackagedFile[]> {
    if (!this.entries.has('media')) return [];
    const list = await buffer(
      await this.read('media', byteLimit("The package's list of media", MAX_MEDIA_LIST_BYTES)),
    );
    const namesByEntry = this.entries.has(COMPRESSED_DATABASE)
      ? mediaNames(list)
      : z.record(z.string(), z.string()).parse(JSON.parse(list.toString()));
    const count = byteLimit("The package's media", MAX_MEDIA_BYTES);
    return Object.entries(namesByEntry)
      .filter(([entry]) => this.entries.has(entry))
      .map(([entry, name]) => {
        if (/[/\\]|^\.*$/.test(name)) throw new Error(`"${name}" is not the name of a media file.`);
        return { name: name.normalize(), open: () => this.read(entry, count) };
      });
  }

  private async read(name: string, count: (bytes: number) => void): Promise<Readable> {
    const entry = this.entries.get(name);
    if (!entry) throw new Error(`it holds no ${name}.`);
    const source = await promisify<yauzl.Entry, Readable>(this.zip.openReadStream.bind(this.zip))(
      entry,
    );
    const isCompressed = this.entries.has(COMPRESSED_DATABASE);
    const emit = (part: Uint8Array): void => {
      count(part.length);
      output.push(Buffer.from(part));
    };
    const zstd = new Decompress(emit);
    const output: Transform = new Transform({
      transform(chunk: Buffer, _, done) {
        try {
          if (isCompressed) zstd.push(chunk);
          else emit(chunk);
          done();
        } catch (error) {
          done(error as Error);
        }
      },
    });
    // A failure reaches whoever reads the output.
    pipeline(source, output).catch(() => undefined);
    return output;
  }
}

function byteLimit(what: string, maxBytes: number): (bytes: number) => void {
  let total = 0;
  return (bytes) => {
    if ((total += bytes) > maxBytes) throw tooLarge(what, maxBytes);
  };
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
