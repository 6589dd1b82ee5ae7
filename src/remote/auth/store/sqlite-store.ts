/* eslint-disable @typescript-eslint/require-await -- SQLite answers at once, and Redis does not. */
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { log } from '@/core/log';
import type { Store } from './store';

const SWEEP_MS = 600_000;
const OPEN_ATTEMPTS = 5;
const OPEN_PAUSE_MS = 50;

const SCHEMA = `
  PRAGMA busy_timeout = 5000;
  PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS entries (
    key TEXT PRIMARY KEY, value TEXT NOT NULL, expires REAL NOT NULL
  ) WITHOUT ROWID`;
const INSERT = 'INSERT INTO entries VALUES (:key, :value, :expires) ON CONFLICT DO UPDATE SET';
const REPLACE = `${INSERT} value = :value, expires = :expires`;

const expiry = (seconds?: number): number =>
  seconds === undefined ? Number.MAX_SAFE_INTEGER : Date.now() + seconds * 1000;

export class SqliteStore implements Store {
  private readonly statements = new Map<string, Database.Statement>();
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS).unref();

  private constructor(private readonly database: Database.Database) {}

  static async open(file: string): Promise<SqliteStore> {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // It holds keys. SQLite gives its side files the same mode.
    closeSync(openSync(file, 'a', 0o600));
    const database = new Database(file);
    for (let attempt = 1; ; attempt++) {
      try {
        database.exec(SCHEMA);
        return new SqliteStore(database);
      } catch (error) {
        // Of two processes that turn a new file to WAL at once, one fails with no wait.
        if (attempt === OPEN_ATTEMPTS) throw error;
        await sleep(OPEN_PAUSE_MS);
      }
    }
  }

  async get<T>(key: string): Promise<T | undefined> {
    const sql = 'SELECT value FROM entries WHERE key = :key AND expires > :now';
    return this.values<T>(sql, { key })[0];
  }

  async set(key: string, value: unknown, seconds?: number): Promise<void> {
    this.prepared(REPLACE).run({ key, value: JSON.stringify(value), expires: expiry(seconds) });
  }

  async add(key: string, value: unknown, seconds?: number): Promise<boolean> {
    const row = { key, value: JSON.stringify(value), expires: expiry(seconds) };
    return this.values(`${REPLACE} WHERE expires <= :now RETURNING value`, row).length > 0;
  }

  async count(key: string, step: number, seconds: number): Promise<number> {
    const sql = `${INSERT}
      value = iif(expires > :now, value + :value, :value),
      expires = iif(expires > :now, expires, :expires) RETURNING value`;
    return Number(this.values(sql, { key, value: String(step), expires: expiry(seconds) })[0]);
  }

  async delete(key: string): Promise<void> {
    this.prepared('DELETE FROM entries WHERE key = :key').run({ key });
  }

  async list<T>(keyPrefix: string): Promise<T[]> {
    const sql = 'SELECT value FROM entries WHERE key GLOB :pattern AND expires > :now';
    return this.values<T>(sql, { pattern: `${keyPrefix}*` });
  }

  close(): void {
    clearInterval(this.sweeper);
    this.database.close();
  }

  private sweep(): void {
    try {
      this.prepared('DELETE FROM entries WHERE expires <= :now').run({ now: Date.now() });
    } catch (error) {
      log.warn({ err: error }, 'Expired entries were not cleared');
    }
  }

  private values<T>(sql: string, parameters: object): T[] {
    const rows = this.prepared(sql).all({ ...parameters, now: Date.now() }) as { value: string }[];
    return rows.map(({ value }) => JSON.parse(value) as T);
  }

  private prepared(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
