import { type Database, select } from './database';
import { readDecks, readPresetIds, type StoredDeck } from './decks';
import { readNoteTypes, type StoredNoteType } from './note-types';

export interface HeldNote {
  noteId: number;
  /** By name, in their order. */
  fields: Map<string, string>;
  tags: string[];
}

/** What the user's collection has, as far as the import of a package depends on it. */
export interface Holdings {
  /** The package's notes that it has, by guid. */
  notes: Map<string, HeldNote>;
  noteIds: Set<number>;
  noteTypes: StoredNoteType[];
  decks: StoredDeck[];
  presetIds: number[];
}

export function readHoldings(collection: Database, packaged: { guid: string }[]): Holdings {
  const noteTypes = readNoteTypes(collection);
  const fieldNames = new Map(noteTypes.map(({ id, fields }) => [id, fields]));
  type Row = Record<'id' | 'mid', number> & Record<'guid' | 'flds' | 'tags', string>;
  const notes = select<Row>(
    collection,
    'select id, guid, mid, flds, tags from notes where guid in (select value from json_each(?))',
    packaged.map(({ guid }) => guid),
  ).map(({ id, guid, mid, flds, tags }) => {
    const names = fieldNames.get(mid) ?? [];
    const fields = new Map(flds.split('\x1f').map((text, ord) => [names[ord] ?? '', text]));
    return [guid, { noteId: id, fields, tags: tags.split(/\s+/).filter(Boolean) }] as const;
  });
  const ids = select<{ id: number }>(collection, 'select id from notes');
  return {
    notes: new Map(notes),
    noteIds: new Set(ids.map(({ id }) => id)),
    noteTypes,
    decks: readDecks(collection),
    presetIds: readPresetIds(collection),
  };
}
