import { posix } from 'node:path';
import { Parser } from 'htmlparser2';
import yauzl from 'yauzl';
import { invalid } from '@/core/failure';

const MAX_PART_MB = 200;
const MAX_PARTS = 10_000;

export type Attributes = Record<string, string | undefined>;

/** Names of elements and attributes come without their namespace. */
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

/** The XML parts of an .xlsx file. They are streamed, so that a reader can stop at a limit. */
export class Workbook {
  private constructor(
    private readonly zip: yauzl.ZipFile,
    private readonly entries: Map<string, yauzl.Entry>,
  ) {}

  static async open(bytes: Buffer): Promise<Workbook> {
    const zip = await yauzl.fromBufferPromise(bytes, { lazyEntries: true });
    if (zip.entryCount > MAX_PARTS) throw new Error(`it has more than ${MAX_PARTS} parts.`);
    const entries = new Map<string, yauzl.Entry>();
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
    return new Workbook(zip, entries);
  }

  /** What a part refers to. The empty name stands for the file as a whole. */
  async relationsOf(part: string): Promise<Relation[]> {
    const folder = posix.dirname(part);
    const relations: Relation[] = [];
    await this.read(posix.join(folder, '_rels', `${posix.basename(part)}.rels`), {
      open(name, { Id: id, Type = '', Target = '' }) {
        if (name !== 'Relationship') return;
        const target = Target.startsWith('/') ? Target.slice(1) : posix.join(folder, Target);
        relations.push({ id, type: posix.basename(Type), part: target });
      },
    });
    return relations;
  }

  async read(part: string, handlers: XmlHandlers): Promise<void> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw new Error(`it has no ${part}.`);
    if (entry.uncompressedSize > MAX_PART_MB * 1024 * 1024)
      throw invalid(`A sheet is larger than the limit of ${MAX_PART_MB} MB.`, 'Split the file.');

    const path: string[] = [];
    const parser = new Parser(
      {
        onopentag(tag, attributes) {
          for (const [key, value] of Object.entries(attributes)) attributes[localName(key)] = value;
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
}

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}
