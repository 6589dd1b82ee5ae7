import { once } from 'node:events';
import { Redis } from 'ioredis';
import { log } from '@/core/log';
import type { Store } from './store';

const PREFIX = 'anki-mcp:';

export class RedisStore implements Store {
  private constructor(private readonly redis: Redis) {}

  static async connect(url: string): Promise<RedisStore> {
    if (!/^rediss?:\/\//.test(url)) throw new Error('expected redis://host:port');
    // While Redis is away, a request should fail at once and not wait for it.
    const redis = new Redis(url, { enableOfflineQueue: false, commandTimeout: 2000 });
    try {
      await once(redis, 'ready');
    } catch (error) {
      redis.disconnect();
      throw error;
    }
    redis.on('error', (error) => log.warn(`Redis: ${error.message}`));
    return new RedisStore(redis);
  }

  get localAddress(): string | undefined {
    return this.redis.stream.localAddress;
  }

  async get<T>(key: string): Promise<T | undefined> {
    const text = await this.redis.get(PREFIX + key);
    return text === null ? undefined : (JSON.parse(text) as T);
  }

  async set(key: string, value: unknown, seconds?: number): Promise<void> {
    await this.write(key, value, seconds);
  }

  async add(key: string, value: unknown, seconds?: number): Promise<boolean> {
    return (await this.write(key, value, seconds, 'NX')) !== null;
  }

  async count(key: string, step: number, seconds: number): Promise<number> {
    const name = PREFIX + key;
    const replies = await this.redis
      .multi()
      .set(name, 0, 'EX', seconds, 'NX')
      .incrby(name, step)
      .exec();
    return replies?.[1]?.[1] as number;
  }

  async delete(key: string): Promise<void> {
    await this.redis.del(PREFIX + key);
  }

  async list<T>(keyPrefix: string): Promise<T[]> {
    const pages = await this.redis
      .scanStream({ match: `${PREFIX}${keyPrefix}*`, count: 1000 })
      .toArray();
    // A scan may give a key twice.
    const keys = [...new Set((pages as string[][]).flat())];
    const texts = keys.length > 0 ? await this.redis.mget(keys) : [];
    return texts.flatMap((text) => (text === null ? [] : [JSON.parse(text) as T]));
  }

  close(): void {
    this.redis.disconnect();
  }

  private write(key: string, value: unknown, seconds?: number, ...flags: 'NX'[]): Promise<unknown> {
    const expiry = seconds === undefined ? [] : ['EX', seconds];
    return this.redis.call('SET', PREFIX + key, JSON.stringify(value), ...expiry, ...flags);
  }
}
