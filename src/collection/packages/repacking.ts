// Anki's importers overwrite notes, note types, decks and presets that a collection has already, and
// AnkiConnect cannot tell them not to. So Anki gets a copy of the package that holds only what is new.
import { deckKey } from '../decks/deck-tree';
import { type Database, select } from './database';
import { DEFAULT_PRESET, readDecks, replaceDeck, type StoredDeck, useDefaultPreset } from './decks';
import { readNoteTypes, rewriteNoteType, type StoredNoteType } from './note-types';

/** Note types are numbered by the millisecond, so an id this far away is unlikely to be another's. */
const VARIANT_ID_STEP = 999_983;

/** What the user's collection has. */
export interface Holdings {
  noteTypes: StoredNoteType[];
  decks: StoredDeck[];
  presetIds: number[];
}

export interface Repacked {
  sharedTypeIds: number[];
  /** New decks that use a preset which the collection has. They get it after the import. */
  presetsToAssign: { name: string; presetId: number }[];
}

export function readHoldings(collection: Database): Holdings {
  return {
    noteTypes: readNoteTypes(collection),
    decks: readDecks(collection),
    presetIds: select<{ id: number }>(collection, 'select id from deck_config').map(({ id }) => id),
  };
}

/** Cuts a package's database down to the given notes, and makes it change nothing that is held. */
export function repack(database: Database, noteIds: number[], held: Holdings): Repacked {
  database.run(
    'delete from notes where id not in (select value from json_each(?))',
    JSON.stringify(noteIds),
  );
  database.exec('delete from cards where nid not in (select id from notes)');
  sendCardsHome(database);
  return {
    sharedTypeIds: matchNoteTypes(database, held.noteTypes),
    presetsToAssign: protectDecks(database, held),
  };
}

/** The older importer would leave a card in its filtered deck for good, and reset it if it is in learning. */
function sendCardsHome(database: Database): void {
  database.run(
    `update cards set did = odid, due = iif(odue, odue, due), odid = 0, odue = 0,
       queue = case when queue < 0 then queue when type in (0, 2) then type
         when iif(odue, odue, due) > 1e9 then 1 else 3 end
     where odid in (select value from json_each(?))`,
    JSON.stringify(readDecks(database).map(({ id }) => id)),
  );
}

/**
 * Gives the ids of the held note types that the package's notes go into. Where a held type has the
 * same id but no longer fits, the package's becomes a separate type, and the same one at every import.
 */
function matchNoteTypes(database: Database, heldTypes: StoredNoteType[]): number[] {
  const held = new Map(heldTypes.map((type) => [type.id, type]));
  return readNoteTypes(database).flatMap((type) => {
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

function protectDecks(database: Database, held: Holdings): Repacked['presetsToAssign'] {
  const heldDecks = new Map(held.decks.map((deck) => [deckKey(deck.name), deck]));
  const presetsToAssign: Repacked['presetsToAssign'] = [];
  for (const { id, name, presetId = DEFAULT_PRESET } of readDecks(database)) {
    const match = heldDecks.get(deckKey(name));
    if (match) {
      replaceDeck(database, { ...match, id, name });
    } else if (presetId !== DEFAULT_PRESET && held.presetIds.includes(presetId)) {
      useDefaultPreset(database, id);
      presetsToAssign.push({ name, presetId });
    }
  }
  return presetsToAssign;
}
