// The decks in a collection's database, in both of Anki's schemas.
import { PbfReader, PbfWriter } from 'pbf';
import { deckKey, lineageOf } from '../ports/deck-tree';
import { type Database, isSchema11, select } from './database';

export interface StoredDeck {
  id: number;
  name: string;
  /** Absent for a filtered deck. */
  presetId?: number;
  description: string;
  isMarkdown: boolean;
  /** Its overrides of the preset, with the keys of schema 11. Read only from later schemas. */
  ownOptions?: { reviewLimit?: number; newLimit?: number; desiredRetention?: number };
}

/** No importer assigns or overwrites it. */
export const DEFAULT_PRESET = 1;

/** Field numbers in Anki's `Deck.KindContainer` and `Deck.Normal` messages. */
const NORMAL_DECK = 1;
const FIELD = {
  presetId: 1,
  description: 4,
  isMarkdown: 5,
  reviewLimit: 6,
  newLimit: 7,
  retention: 10,
};

export function readDecks(database: Database): StoredDeck[] {
  if (isSchema11(database)) {
    return select<{ deck: string }>(database, 'select value deck from col, json_each(decks)')
      .map(({ deck }) => JSON.parse(deck) as Record<string, string | number | undefined>)
      .map(({ id, name, dyn, conf = 1, desc = '', md }) => ({
        id: Number(id),
        name: String(name),
        presetId: dyn ? undefined : Number(conf),
        description: String(desc),
        isMarkdown: Boolean(md),
      }));
  }
  type Row = { id: number; name: string; kind: Uint8Array };
  return select<Row>(database, 'select id, name, kind from decks').map(({ id, name, kind }) => {
    const deck = { id, name: name.replaceAll('\x1f', '::'), description: '', isMarkdown: false };
    return new PbfReader(kind).readFields<StoredDeck>((field, _, reader) => {
      if (field === NORMAL_DECK) reader.readMessage(readNormalDeck, deck);
    }, deck);
  });
}

function readNormalDeck(field: number, deck: StoredDeck, reader: PbfReader): void {
  if (field === FIELD.presetId) deck.presetId = reader.readVarint();
  if (field === FIELD.description) deck.description = reader.readString();
  if (field === FIELD.isMarkdown) deck.isMarkdown = reader.readBoolean();
  const own = (deck.ownOptions ??= {});
  if (field === FIELD.reviewLimit) own.reviewLimit = reader.readVarint();
  if (field === FIELD.newLimit) own.newLimit = reader.readVarint();
  if (field === FIELD.retention) own.desiredRetention = Math.round(reader.readFloat() * 100);
}

export function readPresetIds(database: Database): number[] {
  const sql = isSchema11(database)
    ? 'select cast(key as integer) id from col, json_each(dconf)'
    : 'select id from deck_config';
  return select<{ id: number }>(database, sql).map(({ id }) => id);
}

/** Those of `decks` that hold a card of the database, and their parents. */
export function usedDecks(database: Database, decks: StoredDeck[]): StoredDeck[] {
  const rows = select<{ did: number }>(database, 'select distinct did from cards');
  const ids = new Set(rows.map(({ did }) => did));
  const names = decks.filter(({ id }) => ids.has(id)).flatMap(({ name }) => lineageOf(name));
  const keys = new Set(names.map(deckKey));
  return decks.filter(({ name }) => keys.has(deckKey(name)));
}

/** Deck generators such as genanki omit parent decks. The older importer then erases their descriptions. */
export function addMissingParents(database: Database): void {
  if (!isSchema11(database)) return;
  const decks = readDecks(database);
  const keys = new Set(decks.map(({ name }) => deckKey(name)));
  const ids = new Set(decks.map(({ id }) => id));
  let id = 1;
  for (const name of decks.flatMap((deck) => lineageOf(deck.name))) {
    if (keys.has(deckKey(name))) continue;
    keys.add(deckKey(name));
    while (ids.has(++id));
    replaceDeck(database, { id, name, description: '', isMarkdown: false });
  }
}

/** A deck in schema 11 that changes nothing when it is imported over the deck of that name. */
export function neutralDeck({ id, name, description, isMarkdown }: StoredDeck): object {
  const none = [0, 0];
  return {
    ...{
      id,
      name,
      desc: description,
      md: isMarkdown,
      conf: DEFAULT_PRESET,
      dyn: 0,
      mod: 0,
      usn: 0,
    },
    ...{ collapsed: false, lrnToday: none, revToday: none, newToday: none, timeToday: none },
  };
}

/** Overwrites the deck with this id, so that importing it over the given deck changes nothing. */
export function replaceDeck(database: Database, deck: StoredDeck): void {
  if (isSchema11(database)) {
    const json = JSON.stringify(neutralDeck(deck));
    database.run('update col set decks = json_set(decks, ?, json(?))', [`$."${deck.id}"`, json]);
  } else {
    database.run('update decks set kind = ? where id = ?', [encodeNormalDeck(deck), deck.id]);
  }
}

export function useDefaultPreset(database: Database, deckId: number): void {
  if (isSchema11(database)) {
    database.run('update col set decks = json_set(decks, ?, ?)', [
      `$."${deckId}".conf`,
      DEFAULT_PRESET,
    ]);
  } else {
    // Concatenated protobuf messages are merged, so this sets the preset and keeps the other values.
    database.run('update decks set kind = unhex(hex(kind) || hex(?)) where id = ?', [
      encodeNormalDeck({}),
      deckId,
    ]);
  }
}

function encodeNormalDeck({ description, isMarkdown }: Partial<StoredDeck>): Uint8Array {
  const writer = new PbfWriter();
  const writeFields = (): void => {
    writer.writeVarintField(FIELD.presetId, DEFAULT_PRESET);
    if (description) writer.writeStringField(FIELD.description, description);
    if (isMarkdown) writer.writeBooleanField(FIELD.isMarkdown, true);
  };
  writer.writeMessage(NORMAL_DECK, writeFields, null);
  return writer.finish();
}
