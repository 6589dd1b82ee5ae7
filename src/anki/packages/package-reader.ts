import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure, invalid, messageOf } from '@/core/failure';
import { MB, tooLarge } from '@/core/size-limit';
import { Archive } from './archive-reader';
import type { PackagedFile } from './archive-writer';
import { sendCardsHome } from './cards';
import { inScratchFolder } from './collection-file';
import { type Database, select, withDatabase } from './database';
import { readDecks } from './decks';
import { readNoteTypes } from './note-types';

const MAX_NOTES = 200_000;
const MAX_NOTE_TEXT_BYTES = 256 * MB;

export type NoteRow = Record<'id' | 'mid', number> & Record<'guid' | 'flds' | 'tags', string>;

export interface PackagedNote {
  /** Its place in the package, from 1. */
  line: number;
  noteId: number;
  guid: string;
  /** The home of its first card. */
  deck: string;
  /** By name, in their order. */
  fields: Map<string, string>;
  tags: string[];
}

export interface OpenPackage {
  /** The path of a copy of its database. */
  database: string;
  notes: PackagedNote[];
  media: PackagedFile[];
}

const NOTES = `
  select n.id, guid, mid, flds, tags, did, min(ord)
  from notes n join cards c on c.nid = n.id group by n.id order by n.id`;

/** Some generators give several notes one guid, and Anki's two importers then keep different ones. */
const MAKE_GUIDS_UNIQUE = `
  update notes set guid = guid || '#' || copy
  from (select id, row_number() over (partition by guid order by id) copy from notes) numbered
  where numbered.id = notes.id and copy > 1`;

/** Opens an `.apkg` file for as long as `work` takes. */
export function withPackage<T>(file: string, work: (open: OpenPackage) => Promise<T>): Promise<T> {
  const refuse = (error: unknown): never => {
    throw error instanceof Failure
      ? error
      : invalid(`${file} is not an Anki package: ${messageOf(error)}`);
  };
  const read = async (archive: Archive, database: string): Promise<OpenPackage> => {
    const media = await archive.media();
    await archive.extractDatabase(database);
    return { database, media, notes: withDatabase(database, readNotes) };
  };
  return inScratchFolder(tmpdir(), async (folder) => {
    const archive = await Archive.open(file).catch(refuse);
    try {
      return await work(await read(archive, join(folder, 'package')).catch(refuse));
    } finally {
      archive.close();
    }
  });
}

function readNotes(database: Database): PackagedNote[] {
  checkLimits(database);
  const types = new Map(readNoteTypes(database).map((type) => [type.id, type]));
  const homes = readDecks(database).filter(({ presetId }) => presetId !== undefined);
  const decks = new Map(homes.map(({ id, name }) => [id, name]));
  sendCardsHome(database, [...decks.keys()]);
  database.exec(MAKE_GUIDS_UNIQUE);

  const rows = select<NoteRow & { did: number }>(database, NOTES);
  return rows.map(({ id, guid, mid, flds, tags, did }, index) => {
    const names = types.get(mid)?.fields;
    if (!names) throw new Error(`its note ${id} has no note type.`);
    const texts = flds.split('\x1f');
    if (texts.length !== names.length)
      throw new Error(`its note ${id} has ${texts.length} fields, and its type ${names.length}.`);
    return {
      line: index + 1,
      noteId: id,
      guid,
      deck: decks.get(did) ?? 'Default',
      fields: new Map(names.map((name, ord) => [name, texts[ord] ?? ''])),
      tags: tags.split(/\s+/).filter(Boolean),
    };
  });
}

function checkLimits(database: Database): void {
  // Either could make a query run without end.
  if (database.get("select 1 from sqlite_master where type in ('view', 'trigger')"))
    throw new Error('its database holds views or triggers.');
  const [{ count = 0, bytes = 0 } = {}] = select<{ count?: number; bytes?: number }>(
    database,
    'select count() count, total(octet_length(flds) + octet_length(tags)) bytes from notes',
  );
  if (count > MAX_NOTES) {
    throw invalid(
      `The package has ${count} notes, which is more than the limit of ${MAX_NOTES}.`,
      'The user can use File > Import in Anki.',
    );
  }
  if (bytes > MAX_NOTE_TEXT_BYTES)
    throw tooLarge("The text of the package's notes", MAX_NOTE_TEXT_BYTES);
}
