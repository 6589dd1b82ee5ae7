import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure, invalid, messageOf } from '@/core/failure';
import { Archive } from './archive-reader';
import type { PackagedFile } from './archive-writer';
import { inScratchFolder } from './collection-file';
import { type Database, select, withDatabase } from './database';
import { readDecks } from './decks';
import { readNoteTypes } from './note-types';

export interface PackagedNote {
  noteId: number;
  guid: string;
  noteType: string;
  /** The home of its first card. */
  deck: string;
  /** By name, in their order. */
  fields: Map<string, string>;
  tags: string[];
}

export interface OpenPackage {
  /** The path of a copy of its database, which may be changed. */
  database: string;
  notes: PackagedNote[];
  media: PackagedFile[];
}

const NOTES = `
  select n.id, guid, mid, flds, tags, iif(odid, odid, did) homeId, did deckId, min(ord)
  from notes n join cards c on c.nid = n.id group by n.id order by n.id`;

/** Opens an `.apkg` file for as long as `work` takes. */
export function withPackage<T>(file: string, work: (open: OpenPackage) => Promise<T>): Promise<T> {
  const refuse = (error: unknown): never => {
    throw error instanceof Failure
      ? error
      : invalid(`${file} is not an Anki package: ${messageOf(error)}`);
  };
  const read = async (archive: Archive, database: string): Promise<OpenPackage> => {
    await archive.extractDatabase(database);
    return { database, notes: withDatabase(database, readNotes), media: await archive.media() };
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
  const types = new Map(readNoteTypes(database).map((type) => [type.id, type]));
  const decks = new Map(readDecks(database).map(({ id, name }) => [id, name]));
  type Row = Record<'id' | 'mid' | 'homeId' | 'deckId', number> &
    Record<'guid' | 'flds' | 'tags', string>;
  return select<Row>(database, NOTES).map(({ id, guid, mid, flds, tags, homeId, deckId }) => {
    const type = types.get(mid);
    if (!type) throw new Error(`its note ${id} has no note type.`);
    return {
      noteId: id,
      guid,
      noteType: type.name,
      deck: decks.get(homeId) ?? decks.get(deckId) ?? 'Default',
      fields: new Map(
        flds.split('\x1f').map((text, ord) => [type.fields[ord] ?? String(ord), text]),
      ),
      tags: tags.split(/\s+/).filter(Boolean),
    };
  });
}
