// Small queries on a copy of the collection's file.
import { type Database, select } from '../packages/database';
import { readDecks } from '../packages/decks';
import { deckKey, lineageOf } from '../ports/deck-tree';

/** Anki's check of the database moves a new card back that lies beyond this. */
const LAST_POSITION = 1_000_000;

interface FreePositions {
  /** After every new card that is studied together with these decks: all under the same top-level decks. */
  first: number;
  /** What Anki will give to the next note. */
  next: number;
}

export function readFreePositions(collection: Database, deckNames: string[]): FreePositions {
  const rootOf = (name: string): string => deckKey(lineageOf(name)[0] ?? '');
  const roots = new Set(deckNames.map(rootOf));
  const deckIds = readDecks(collection).flatMap(({ id, name }) =>
    roots.has(rootOf(name)) ? id : [],
  );
  const [{ next }] = select(
    collection,
    "select coalesce(max(cast(val as integer)), 1) next from config where key = 'nextPos'",
  ) as [{ next: number }];
  const [{ first }] = select(
    collection,
    `select coalesce(max(position), 0) + 1 first
      from (select iif(odid, odue, due) position, iif(odid, odid, did) home from cards where type = 0)
      where position < ? and home in (select value from json_each(?))`,
    Math.max(LAST_POSITION, next),
    deckIds,
  ) as [{ first: number }];
  return { first, next };
}

/** It changes when notes are added or deleted. */
export function noteIdsDigest(collection: Database): unknown {
  return select(collection, 'select count(), cast(sum(id) as text) from notes');
}

/** Those of these checksums that a note's first field has. */
export function heldChecksums(collection: Database, checksums: number[]): Set<number> {
  const sql = 'select csum from notes where csum in (select value from json_each(?))';
  return new Set(select<{ csum: number }>(collection, sql, checksums).map(({ csum }) => csum));
}

/** When each of these was last changed, by id. */
export function readModTimes(
  collection: Database,
  table: 'notes' | 'cards',
  ids: number[],
): Map<number, number> {
  const rows = select<{ id: number; mod: number }>(
    collection,
    `select id, mod from ${table} where id in (select value from json_each(?))`,
    ids,
  );
  return new Map(rows.map(({ id, mod }) => [id, mod]));
}
