// Anki's importers overwrite notes, note types, decks and presets that a collection has already, and
// AnkiConnect cannot tell them not to. So Anki gets a copy of the package that holds only what is new.
import { deckKey } from '../ports/deck-tree';
import type { CollectionContents } from './collection-contents';
import { type Database, select } from './database';
import {
  addMissingParents,
  DEFAULT_PRESET,
  readDecks,
  readPresetIds,
  replaceDeck,
  usedDecks,
  useDefaultPreset,
} from './decks';
import { readNoteTypes, rewriteNoteType, type StoredNoteType } from './note-types';
import type { PackagedNote } from './package-reader';

/** Note types are numbered by the millisecond, so an id this far away is unlikely to be another's. */
const VARIANT_ID_STEP = 999_983;

interface Repacked {
  /** The ids that the notes will have. */
  noteIds: number[];
  sharedTypeIds: number[];
  /** New decks that use a preset which the collection has. They get it after the import. */
  presets: { deck: string; presetId: number }[];
}

/** Cuts a package's database down to the given notes, so that importing it changes nothing that exists. */
export function repack(
  database: Database,
  notes: PackagedNote[],
  existing: CollectionContents,
): Repacked {
  database.exec('begin; create index if not exists cards_by_note on cards (nid)');
  database.run(
    'delete from notes where id not in (select value from json_each(?))',
    JSON.stringify(notes.map(({ noteId }) => noteId)),
  );
  database.exec('delete from cards where nid not in (select id from notes)');
  const repacked = {
    noteIds: rewriteNotes(database, notes, existing.noteIds),
    sharedTypeIds: matchNoteTypes(database, existing.noteTypes),
    presets: protectDecks(database, existing),
  };
  database.exec('commit');
  return repacked;
}

/** Stores the notes' text, and gives each an id that Anki will keep: a free one, and not in the future. */
function rewriteNotes(
  database: Database,
  notes: PackagedNote[],
  existingIds: Set<number>,
): number[] {
  const taken = new Set([...existingIds, ...notes.map(({ noteId }) => noteId)]);
  const now = Date.now();
  let free = now;
  return notes.map(({ noteId, fields }) => {
    let id = noteId;
    if (existingIds.has(id) || id < 1 || id > now) {
      while (taken.has(free)) free--;
      id = free--;
      database.run('update cards set nid = ? where nid = ?', [id, noteId]);
    }
    const text = [...fields.values()].join('\x1f');
    database.run('update notes set id = ?, flds = ? where id = ?', [id, text, noteId]);
    return id;
  });
}

/**
 * Returns the ids of the existing note types that the package's notes go into. If an existing type has
 * the same id but other fields or templates, the package's type gets a new id, the same at every import.
 */
function matchNoteTypes(database: Database, existingTypes: StoredNoteType[]): number[] {
  const existing = new Map(existingTypes.map((type) => [type.id, type]));
  const used = select<{ mid: number }>(database, 'select distinct mid from notes');
  const types = readNoteTypes(database).filter(({ id }) => used.some(({ mid }) => mid === id));
  return types.flatMap((type) => {
    for (let id = type.id; ; id += VARIANT_ID_STEP) {
      const match = existing.get(id);
      if (match && !fits(type, match)) continue;
      rewriteNoteType(database, type.id, match ?? { ...type, id });
      return match ? [id] : [];
    }
  });
}

function fits(type: StoredNoteType, existing: StoredNoteType): boolean {
  const sameOrRenamed = (a: string[], b: string[]): boolean =>
    a.length === b.length && a.every((name, ord) => name === b[ord] || !b.includes(name));
  return (
    type.isCloze === existing.isCloze &&
    sameOrRenamed(type.fields, existing.fields) &&
    sameOrRenamed(type.templates, existing.templates)
  );
}

function protectDecks(database: Database, existing: CollectionContents): Repacked['presets'] {
  addMissingParents(database);
  const existingDecks = new Map(existing.decks.map((deck) => [deckKey(deck.name), deck]));
  const packagedPresets = readPresetIds(database);
  const presets: Repacked['presets'] = [];
  for (const { id, name, presetId = DEFAULT_PRESET } of usedDecks(database, readDecks(database))) {
    const match = existingDecks.get(deckKey(name));
    const exists = existing.presetIds.includes(presetId);
    if (match) replaceDeck(database, { ...match, id, name });
    else if (exists || !packagedPresets.includes(presetId)) useDefaultPreset(database, id);
    if (!match && exists && presetId !== DEFAULT_PRESET) presets.push({ deck: name, presetId });
  }
  return presets;
}
