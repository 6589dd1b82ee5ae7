import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Parser } from 'htmlparser2';
import yauzl from 'yauzl';
import { invalid } from '@/core/failure';
import { sum } from '@/core/lists';

const MAX_PART_MB = 200;
/** A slide with notes and a picture is five parts. */
const MAX_PARTS = 30_000;

export type Attributes = Record<string, string | undefined>;

export const isTrue = (flag: string | undefined): boolean => flag === '1' || flag === 'true';

/** Names of elements and attributes come without their namespace. `r:id` wins over a plain `id`. */
export interface XmlHandlers {
  open?(name: string, attributes: Attributes, parent: string | undefined): void;
  text?(text: string, element: string | undefined, parent: string | undefined): void;
  close?(name: string): void;
}

export interface Relation {
  id?: string;
  /** The last word of its type, such as `worksheet`. */
  type: string;
  part: string;
}

/** The parts of an .xlsx, .pptx or .docx file. XML is streamed, so that a reader can stop at a limit. */
export class OfficeFile {
  private constructor(
    private readonly zip: yauzl.ZipFile,
    private readonly entries: Map<string, yauzl.Entry>,
  ) {}

  static async open(bytes: Buffer): Promise<OfficeFile> {
    const zip = await yauzl.fromBufferPromise(bytes, { lazyEntries: true });
    if (zip.entryCount > MAX_PARTS) throw new Error(`it has more than ${MAX_PARTS} parts.`);
    const entries = new Map<string, yauzl.Entry>();
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
    return new OfficeFile(zip, entries);
  }

  /** As the archive declares it. Reading a part fails if it turns out to be larger. */
  get unpackedSize(): number {
    return sum([...this.entries.values()].map(({ uncompressedSize }) => uncompressedSize));
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase());
  }

  /** Size and checksum, which are equal for parts with the same content. */
  fingerprintOf(part: string): string {
    const { uncompressedSize, crc32 } = this.entryOf(part);
    return `${uncompressedSize} ${crc32}`;
  }

  async bytesOf(part: string): Promise<Buffer> {
    return buffer(await this.zip.openReadStreamPromise(this.entryOf(part)));
  }

  /** The parts that a part refers to. An empty name means the whole file. */
  async relationsOf(part: string): Promise<Relation[]> {
    const folder = posix.dirname(part);
    const relations: Relation[] = [];
    const list = posix.join(folder, '_rels', `${posix.basename(part)}.rels`);
    if (!this.has(list)) return [];
    await this.read(list, {
      open(name, { Id: id, Type = '', Target = '' }) {
        if (name !== 'Relationship') return;
        const target = Target.startsWith('/') ? Target.slice(1) : posix.join(folder, Target);
        relations.push({ id, type: posix.basename(Type), part: target });
      },
    });
    return relations;
  }

  async read(part: string, handlers: XmlHandlers): Promise<void> {
    const entry = this.entryOf(part);
    const path: string[] = [];
    const parser = new Parser(
      {
        onopentag(tag, attributes) {
          for (const key of Object.keys(attributes))
            if (key.includes(':')) attributes[localName(key)] = attributes[key] as string;
          handlers.open?.(localName(tag), attributes, path.at(-1));
          if (path.push(localName(tag)) > 100) throw new Error(`${part} is nested too deeply.`);
        },
        ontext: (text) => handlers.text?.(text, path.at(-1), path.at(-2)),
        onclosetag() {
          const name = path.pop() ?? '';
          handlers.close?.(name);
        },
      },
      { xmlMode: true },
    );
    const stream = await this.zip.openReadStreamPromise(entry);
    for await (const chunk of stream.setEncoding('utf8')) parser.write(chunk as string);
    if (path.length > 0) throw new Error(`${part} is cut off.`);
    parser.end();
  }

  private entryOf(part: string): yauzl.Entry {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw new Error(`it has no ${part}.`);
    if (entry.uncompressedSize > MAX_PART_MB * 1024 * 1024)
      throw invalid(
        `Unpacked, ${part} is larger than the limit of ${MAX_PART_MB} MB.`,
        'Split the file.',
      );
    return entry;
  }
}

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}
