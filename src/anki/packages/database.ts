import sqlite, { type BindValues, Database } from 'node-sqlite3-wasm';

export type { Database };

/** Opens our own copy of a collection, for reading and writing. Never pass the file that Anki has open. */
export function withDatabase<T>(file: string, work: (database: Database) => T): T {
  const database = new sqlite.Database(file);
  try {
    // This build of SQLite reads a write-ahead log only in exclusive mode.
    database.exec(
      'pragma locking_mode = exclusive; pragma synchronous = off; pragma journal_mode = memory',
    );
    removeAnkiCollation(database);
    return work(database);
  } finally {
    database.close();
  }
}

export function select<Row>(database: Database, sql: string, ...values: unknown[]): Row[] {
  const bound = values.map((value) => (Array.isArray(value) ? JSON.stringify(value) : value));
  return database.all(sql, bound as BindValues) as Row[];
}

/** Schema 11 keeps note types and decks as JSON in the `col` table. Later schemas have a table for each. */
export function isSchema11(database: Database): boolean {
  return select(database, "select 1 from sqlite_master where name = 'notetypes'").length === 0;
}

/** Names are compared by a collation that only Anki has, and SQLite refuses to touch them without it. */
function removeAnkiCollation(database: Database): void {
  database.exec(`
    drop index if exists idx_decks_name;
    drop index if exists idx_notetypes_name;
    drop index if exists idx_fields_name_ntid;
    drop index if exists idx_templates_name_ntid;
    pragma writable_schema = on;
    update sqlite_master set sql = replace(sql, 'unicase', 'nocase')
      where name in ('decks', 'deck_config', 'notetypes', 'fields', 'templates');
    pragma writable_schema = reset`);
}
