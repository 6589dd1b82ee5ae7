import { ConfigError } from '@/config/config';
import { messageOf } from '@/core/failure';
import { checkFormat, FORMAT } from './format';
import type { Store } from './store';

/** Redis if it is named, or else the SQLite file. */
export async function openStore(file: string, redisUrl?: string): Promise<Store> {
  const name = redisUrl ? 'The database at REDIS_URL' : file;
  let store: Store | undefined;
  try {
    store = redisUrl
      ? await (await import('./redis-store.js')).RedisStore.connect(redisUrl)
      : await (await import('./sqlite-store.js')).SqliteStore.open(file);
    await store.add('format', FORMAT);
    checkFormat(await store.get('format'), name);
    return store;
  } catch (error) {
    store?.close();
    if (error instanceof ConfigError) throw error;
    throw new ConfigError(`${name} cannot be opened: ${messageOf(error)}`);
  }
}
