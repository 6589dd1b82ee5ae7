// Builds a collection's database in schema 11, which every Anki can import, from plain data.
import type { RawNoteType } from '../client/actions/note-types';
import type { Review } from '../client/actions/replies';
import type { Schedule } from '../ports/snapshots';
import { type Database, select, withDatabase } from './database';
import { neutralDeck, readDecks, type StoredDeck } from './decks';

export const TABLES = `
  create table col (id integer primary key, crt, mod, scm, ver, dty, usn, ls, conf, models, decks, dconf, tags);
  create table notes (id integer primary key, guid, mid, mod, usn, tags, flds, sfld integer, csum, flags, data);
  create table cards (id integer primary key, nid, did, ord, mod, usn, type, queue, due, ivl, factor,
    reps, lapses, left, odue, odid, flags, data);
  create table revlog (id integer primary key, cid, usn, ease, ivl, lastIvl, factor, time, type);
  create table graves (usn, oid, type);
  create index cards_by_note on cards (nid);
  create index reviews_by_card on revlog (cid)`;

/** Anki wants the default preset to be there, and does not import it. */
const EMPTY_DEFAULT_PRESET = {
  ...{ id: 1, name: 'Default', mod: 0, usn: 0, maxTaken: 60, autoplay: true, timer: 0 },
  ...{ new: null, rev: null, lapse: null },
};

export interface WholeNote {
  noteId: number;
  guid: string;
  noteTypeId: number;
  /** When it was last edited, in seconds. By default, now. */
  mod?: number;
  /** In the note type's order. */
  fields: string[];
  tags: string[];
  cards: {
    cardId: number;
    ord: number;
    /** A deck that exists, and is not filtered. */
    deckId: number;
    flags: number;
    schedule: Schedule;
    reviews?: Review[];
  }[];
}

/** What a package must share with the collection that it goes into. */
export interface Destination {
  /** The collection's creation time. If it and the settings match, Anki does not shift due days. */
  created: number;
  settings: Record<string, unknown>;
  decks: StoredDeck[];
}

export function readDestination(collection: Database): Destination {
  const [col] = select<{ crt: number }>(collection, 'select crt from col');
  const settings = select<{ key: string; json: string }>(
    collection,
    `select key as key, cast(val as text) json from config
      where key in ('creationOffset', 'localOffset', 'rollover', 'schedVer', 'sched2021')`,
  );
  return {
    created: col?.crt ?? 0,
    settings: Object.fromEntries(settings.map(({ key, json }) => [key, JSON.parse(json)])),
    decks: readDecks(collection),
  };
}

export interface NoteIds {
  noteId: number;
  /** By `ord`. */
  cardIds: Map<number, number>;
}

export function idsByGuid(collection: Database, notes: { guid: string }[]): Map<string, NoteIds> {
  const rows = select<{ guid: string; noteId: number; ord: number; cardId: number }>(
    collection,
    `select guid, n.id noteId, ord, c.id cardId from notes n left join cards c on c.nid = n.id
      where guid in (select value from json_each(?))`,
    notes.map(({ guid }) => guid),
  );
  const found = new Map<string, NoteIds>();
  for (const { guid, noteId, ord, cardId } of rows) {
    const ids = found.get(guid) ?? { noteId, cardIds: new Map<number, number>() };
    if (cardId) ids.cardIds.set(ord, cardId);
    found.set(guid, ids);
  }
  return found;
}

export function writeNoteDatabase(
  file: string,
  notes: WholeNote[],
  noteTypes: RawNoteType[],
  destination: Destination,
): void {
  const now = Math.floor(Date.now() / 1000);
  withDatabase(file, (database) => {
    const insert = (table: string, ...row: (string | number)[]): unknown =>
      database.run(`insert or ignore into ${table} values (${row.map(() => '?').join()})`, row);
    database.exec(`begin; ${TABLES}`);
    describeCollection(database, destination, { noteTypes });
    for (const { noteId, guid, noteTypeId, fields, tags, cards, mod = now } of notes) {
      // Anki works out the sort field and its checksum.
      const text = [` ${tags.join(' ')} `, fields.join('\x1f'), '', 0];
      insert('notes', noteId, guid, noteTypeId, mod, 0, ...text, 0, '');
      for (const { cardId, deckId, ord, flags, schedule, reviews = [] } of cards) {
        const { type, queue, due, interval, factor, reps, lapses, left, data = '' } = schedule;
        const state = [type, queue, due, interval, factor, reps, lapses, left];
        insert('cards', cardId, noteId, deckId, ord, now, 0, ...state, 0, 0, flags, data);
        for (const { id, ease, ivl, lastIvl, factor, time, type } of reviews)
          insert('revlog', id, cardId, 0, ease, ivl, lastIvl, factor, time, type);
      }
    }
    database.exec('commit');
  });
}

interface Description {
  noteTypes: RawNoteType[];
  presets?: { id: number }[];
  deckShape?: (deck: StoredDeck) => object;
}

/** Fills the `col` table, which holds all but notes, cards and reviews. */
export function describeCollection(
  database: Database,
  { created, settings, decks }: Destination,
  { noteTypes, presets = [], deckShape = neutralDeck }: Description,
): void {
  database.run("insert into col values (1, ?, 0, 0, 11, 0, 0, 0, ?, ?, ?, ?, '{}')", [
    created,
    JSON.stringify(settings),
    jsonById(noteTypes, withoutInexactIds),
    jsonById(decks, deckShape),
    jsonById([EMPTY_DEFAULT_PRESET, ...presets], (preset) => preset),
  ]);
}

function jsonById<T extends { id: number }>(items: T[], shape: (item: T) => object): string {
  return JSON.stringify(Object.fromEntries(items.map((item) => [item.id, shape(item)])));
}

/** Fields and templates have 64-bit ids, which JavaScript rounds. Without them Anki goes by name. */
function withoutInexactIds(type: RawNoteType): object {
  const withoutId = (part: object): object => ({ ...part, id: null });
  return { ...type, flds: type.flds.map(withoutId), tmpls: type.tmpls.map(withoutId) };
}
