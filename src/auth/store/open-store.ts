import { ConfigError } from '@/config/config';
import { messageOf } from '@/core/failure';
import { currentFormat, migrationsFrom } from '../format';
import type { Store } from './store';

/** A step may be cut short and run again, so it must be safe to repeat. */
const MIGRATIONS: ((store: Store) => Promise<void>)[] = [];

/** Redis if it is named, or else the SQLite file. */
export async function openStore(file: string, redisUrl?: string): Promise<Store> {
  const name = redisUrl ? 'The database at REDIS_URL' : file;
  let store: Store | undefined;
  try {
    store = redisUrl
      ? await (await import('./redis-store.js')).RedisStore.connect(redisUrl)
      : await (await import('./sqlite-store.js')).SqliteStore.open(file);
    await migrate(store, name);
    return store;
  } catch (error) {
    store?.close();
    if (error instanceof ConfigError) throw error;
    throw new ConfigError(`${name} cannot be opened: ${messageOf(error)}`);
  }
}

async function migrate(store: Store, name: string): Promise<void> {
  await store.add('format', currentFormat(MIGRATIONS));
  for (const step of migrationsFrom(await store.get('format'), MIGRATIONS, name)) {
    await step(store);
    await store.set('format', MIGRATIONS.indexOf(step) + 2);
  }
}
