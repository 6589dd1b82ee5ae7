import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import { writePrivately } from '@/core/files';
import { abbreviate } from '@/text/clip';
import { claimOf, contentOf } from './claim';
import { oneLine, shownText } from './note-text';
import { hashOf, termsOf } from './terms';

/** Raise it when an entry would come out differently. A file of another format is rebuilt. */
const FORMAT = 2;
const CHECKSUM_BYTES = 4;
/** A note's point comes first, and the model's time grows with the length. */
const TEXT_LENGTH = 300;
const SEARCHED_LENGTH = 1500;

export interface NoteFields {
  noteId: number;
  /** Without it, the note is read again at the next check. */
  mod?: number;
  fields: string[];
}

export interface Entry {
  noteId: number;
  mod?: number;
  text: string;
  /** A hash of `text`, under which its vector is kept. */
  key: number;
  terms: number[];
  /** Hashes of the words of its claim. */
  claim: number[];
}

interface Contents {
  format: number;
  /** It has had all of the collection's notes, and not just some decks. */
  isWhole: boolean;
  entries: Map<number, Entry>;
}

/** What is searched of one collection's notes. Servers may overwrite each other's file, as any copy can be brought up to date. */
export class Catalog {
  readonly entries: Contents['entries'];
  isWhole: boolean;
  private hasChanged = false;

  constructor(readonly file: string) {
    const stored = read(file);
    this.entries = stored?.entries ?? new Map<number, Entry>();
    this.isWhole = stored?.isWhole ?? false;
  }

  put(notes: NoteFields[]): void {
    for (const note of notes) this.entries.set(note.noteId, entryOf(note));
    this.hasChanged ||= notes.length > 0;
  }

  remove(ids: number[]): void {
    for (const id of ids) this.hasChanged = this.entries.delete(id) || this.hasChanged;
  }

  /** These are all the notes that the collection had at that time. A note's id is the time when it was added. */
  keepOnly(ids: number[], listedAt: number): void {
    const kept = new Set(ids);
    this.remove([...this.entries.keys()].filter((id) => !kept.has(id) && id < listedAt));
    this.hasChanged ||= !this.isWhole;
    this.isWhole = true;
  }

  /** Those of these notes that have any text. */
  select(ids: Iterable<number> = this.entries.keys()): Entry[] {
    return [...ids].flatMap((noteId) => {
      const entry = this.entries.get(noteId);
      return entry?.text ? entry : [];
    });
  }

  async save(): Promise<void> {
    if (!this.hasChanged) return;
    this.hasChanged = false;
    const { isWhole, entries } = this;
    const body = serialize({ format: FORMAT, isWhole, entries } satisfies Contents);
    const checksum = Buffer.alloc(CHECKSUM_BYTES);
    checksum.writeUInt32LE(crc32(body));
    await writePrivately(this.file, [checksum, body], { flush: false });
  }
}

function entryOf({ noteId, mod, fields }: NoteFields): Entry {
  const texts = fields.map(shownText);
  const line = oneLine(texts);
  // A copy, since a slice would keep all of the note's text in memory.
  const text = structuredClone(abbreviate(line, TEXT_LENGTH));
  return {
    noteId,
    mod,
    text,
    key: createHash('sha256').update(text).digest().readUIntLE(0, 6),
    terms: termsOf(line.slice(0, SEARCHED_LENGTH)),
    claim: contentOf(claimOf(fields, texts)).map(hashOf),
  };
}

/** `undefined` if the file is missing, damaged, or of another format. */
function read(file: string): Contents | undefined {
  try {
    const bytes = readFileSync(file);
    const body = bytes.subarray(CHECKSUM_BYTES);
    const contents = bytes.readUInt32LE() === crc32(body) && (deserialize(body) as Contents);
    return contents && contents.format === FORMAT ? contents : undefined;
  } catch {
    return undefined;
  }
}
