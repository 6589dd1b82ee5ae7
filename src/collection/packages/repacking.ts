// Anki's importers overwrite notes, note types, decks and presets that a collection has already, and
// AnkiConnect cannot tell them not to. So Anki gets a copy of the package that holds only what is new.
import { deckKey } from '../decks/deck-tree';
import { type Database, select } from './database';
import {
  addMissingParents,
  DEFAULT_PRESET,
  readDecks,
  readPresetIds,
  replaceDeck,
  useDefaultPreset,
  usedDecks,
} from './decks';
import type { Holdings } from './holdings';
import { readNoteTypes, rewriteNoteType, type StoredNoteType } from './note-types';
import type { PackagedNote } from './package-reader';

/** Note types are numbered by the millisecond, so an id this far away is unlikely to be another's. */
const VARIANT_ID_STEP = 999_983;

export interface Repacked {
  /** The ids that the notes will have. */
  noteIds: number[];
  sharedTypeIds: number[];
  /** New decks that use a preset which the collection has. They get it after the import. */
  presets: { deck: string; presetId: number }[];
}

/** Cuts a package's database down to the given notes, and makes it change nothing that is held. */
export function repack(database: Database, notes: PackagedNote[], held: Holdings): Repacked {
  database.exec('begin; create index if not exists cards_by_note on cards (nid)');
  database.run(
    'delete from notes where id not in (select value from json_each(?))',
    JSON.stringify(notes.map(({ noteId }) => noteId)),
  );
  database.exec('delete from cards where nid not in (select id from notes)');
  const repacked = {
    noteIds: rewriteNotes(database, notes, held.noteIds),
    sharedTypeIds: matchNoteTypes(database, held.noteTypes),
    presets: protectDecks(database, held),
  };
  database.exec('commit');
  return repacked;
}

/** Stores the notes' text, and gives each an id that Anki will keep: a free one, and not in the future. */
function rewriteNotes(database: Database, notes: PackagedNote[], heldIds: Set<number>): number[] {
  const taken = new Set([...heldIds, ...notes.map(({ noteId }) => noteId)]);
  const now = Date.now();
  let free = now;
  return notes.map(({ noteId, fields }) => {
    let id = noteId;
    if (heldIds.has(id) || id < 1 || id > now) {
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
 * Gives the ids of the held note types that the package's notes go into. Where a held type has the
 * same id but no longer fits, the package's becomes a separate type, and the same one at every import.
 */
function matchNoteTypes(database: Database, heldTypes: StoredNoteType[]): number[] {
  const held = new Map(heldTypes.map((type) => [type.id, type]));
  const used = select<{ mid: number }>(database, 'select distinct mid from notes');
  const types = readNoteTypes(database).filter(({ id }) => used.some(({ mid }) => mid === id));
  return types.flatMap((type) => {
    for (let id = type.id; ; id += VARIANT_ID_STEP) {
      const match = held.get(id);
      if (match && !fits(type, match)) continue;
      rewriteNoteType(database, type.id, match ?? { ...type, id });
      return match ? [id] : [];
    }
  });
}

function fits(type: StoredNoteType, held: StoredNoteType): boolean {
  const sameOrRenamed = (a: string[], b: string[]): boolean =>
    a.length === b.length && a.every((name, ord) => name === b[ord] || !b.includes(name));
  return (
    type.isCloze === held.isCloze &&
    sameOrRenamed(type.fields, held.fields) &&
    sameOrRenamed(type.templates, held.templates)
  );
}

function protectDecks(database: Database, held: Holdings): Repacked['presets'] {
  addMissingParents(database);
  const heldDecks = new Map(held.decks.map((deck) => [deckKey(deck.name), deck]));
  const packagedPresets = readPresetIds(database);
  const presets: Repacked['presets'] = [];
  for (const { id, name, presetId = DEFAULT_PRESET } of usedDecks(database, readDecks(database))) {
    const match = heldDecks.get(deckKey(name));
    const isHeld = held.presetIds.includes(presetId);
    if (match) replaceDeck(database, { ...match, id, name });
    else if (isHeld || !packagedPresets.includes(presetId)) useDefaultPreset(database, id);
    if (!match && isHeld && presetId !== DEFAULT_PRESET) presets.push({ deck: name, presetId });
  }
  return presets;
}
