import { type Database, select } from './database';
import { readDecks, readPresetIds, type StoredDeck } from './decks';
import { readNoteTypes, type StoredNoteType } from './note-types';
import type { NoteRow, PackagedNote } from './package-reader';

/** The parts of the user's collection that a package import depends on. */
export interface CollectionContents {
  /** The package's notes that are already in the collection, by guid. */
  notes: Map<string, Pick<PackagedNote, 'noteId' | 'fields' | 'tags'>>;
  noteIds: Set<number>;
  noteTypes: StoredNoteType[];
  decks: StoredDeck[];
  presetIds: number[];
}

export function readContents(collection: Database, packaged: PackagedNote[]): CollectionContents {
  const noteTypes = readNoteTypes(collection);
  const fieldNames = new Map(noteTypes.map(({ id, fields }) => [id, fields]));
  const notes = select<NoteRow>(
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
