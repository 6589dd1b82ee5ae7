/**
 * The record of a folder says which note each of its cards became. It is a file in Anki's media folder, so it
 * belongs to one profile and syncs with it. Check Media leaves a name that begins with `_` alone.
 */
import { randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { z } from 'zod';
import type { Ports } from '@/anki/ports/port';
import { Failure } from '@/core/failure';
import { keyFor } from '@/core/files';
import { unique } from '@/core/lists';
import { MAX_MEDIA_BYTES } from '@/core/size-limit';
import { normalizeField } from '@/text/fields';

/** Within one format, the shapes below can only gain optional keys. */
const FORMAT = 1;
const PREFIX = '_anki-mcp-folder-';
const NAME = new RegExp(String.raw`^(${PREFIX}[\da-f]+)(?:\.new)?\.json\.gz$`);

export const folderSettings = z.object({
  /** Each place where the folder has been, on any computer. */
  paths: z.array(z.string()),
  deckName: z.string(),
  /** It finds the deck after a renaming. */
  deckId: z.number().optional(),
  unmarkedCards: z.boolean().optional(),
});
export type FolderSettings = z.output<typeof folderSettings>;

/** One card and its note, as they were when they last agreed. */
export const link = z.object({
  noteId: z.number(),
  /** It finds the note after an undo has given it another id. */
  guid: z.string().optional(),
  file: z.string(),
  /** The hashes of the card's Markdown: of its question, and of all of it. */
  question: z.string(),
  card: z.string(),
  /** The hash of each field of the note, or `null` for one that the card does not fill. */
  fields: z.array(z.string().nullable()),
  /** Those that the file gave. */
  tags: z.array(z.string()),
  /** The note was in Anki before the folder had its card. */
  isAdopted: z.literal(true).optional(),
  /** The user chose to keep an edit or a deletion that was made in Anki. */
  keepsAnki: z.literal(true).optional(),
  /** The ordinals of the cards that `onMissing` suspended. */
  suspended: z.array(z.number()).optional(),
});
export type Link = z.output<typeof link>;

const stored = z.object({
  format: z.literal(FORMAT),
  settings: folderSettings,
  links: z.record(z.string(), link),
});

export interface FolderRecord {
  /** Its file's name, without the ending. */
  name: string;
  settings: FolderSettings;
  links: Map<string, Link>;
}

type Media = Pick<Ports, 'anki' | 'media'>;

const fileOf = (name: string): string => `${name}.json.gz`;
const draftOf = (name: string): string => `${name}.new.json.gz`;

export const newRecordName = (): string => PREFIX + randomBytes(6).toString('hex');

export const fieldHash = (html: string): string => keyFor(normalizeField(html));

/** Whether each field that the link knows of has the text that it had then. */
export function isAsLinked({ fields }: Link, texts: string[]): boolean {
  return fields.every((hash, at) => hash === null || hash === fieldHash(texts[at] ?? ''));
}

export async function readRecords(ports: Media): Promise<FolderRecord[]> {
  const files = await ports.anki.call('getMediaFilesNames', { pattern: `${PREFIX}*` });
  const names = unique(files.flatMap((file) => NAME.exec(file)?.[1] ?? [])).sort();
  const records = await Promise.all(names.map((name) => readRecord(name, ports)));
  return records.filter((record) => record !== undefined);
}

export async function readRecord(
  name: string,
  { media }: Media,
): Promise<FolderRecord | undefined> {
  const bytes = await media.bytes(fileOf(name));
  const json = unpack(bytes) ?? unpack(await media.bytes(draftOf(name)));
  if (!bytes && !json) return undefined;
  const { data } = stored.safeParse(json);
  if (data) return { name, settings: data.settings, links: new Map(Object.entries(data.links)) };
  throw new Failure(
    'unsupported',
    `The media file ${fileOf(name)}, which links a folder to its notes, is damaged or is from a newer version of this server.`,
    'Update the server, or delete that file. Cards then find their notes again by their first field.',
  );
}

/** Anki replaces a file by deleting it first, so a whole draft stands beside it meanwhile. */
export async function writeRecord(
  { name, settings, links }: FolderRecord,
  { anki }: Media,
): Promise<void> {
  const sorted = Object.fromEntries([...links].sort(([a], [b]) => (a < b ? -1 : 1)));
  // Parsing puts the keys in one order, so that equal records are equal files.
  const json = JSON.stringify(stored.parse({ format: FORMAT, settings, links: sorted }));
  const data = gzipSync(json).toString('base64');
  for (const filename of [draftOf(name), fileOf(name)])
    await anki.call('storeMediaFile', { filename, data, deleteExisting: true });
  await anki.call('deleteMediaFile', { filename: draftOf(name) });
}

export async function deleteRecord(name: string, { anki }: Media): Promise<void> {
  await Promise.all(
    [draftOf(name), fileOf(name)].map((filename) => anki.call('deleteMediaFile', { filename })),
  );
}

/** Nothing for a file that is absent or was cut short. */
function unpack(bytes: Buffer | undefined): unknown {
  try {
    return bytes && JSON.parse(gunzipSync(bytes, { maxOutputLength: MAX_MEDIA_BYTES }).toString());
  } catch {
    return undefined;
  }
}
