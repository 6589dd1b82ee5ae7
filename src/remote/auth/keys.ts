import { generateKeyPair, type JsonWebKey, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import type { Store } from './store/store';

export interface Keys {
  signing: JsonWebKey;
  cookies: string;
}

/** Generated at the first start. If several nodes start together, all use the keys that were stored first. */
export async function keysOf(store: Store): Promise<Keys> {
  const kept = await store.get<Keys>('keys');
  if (kept) return kept;
  const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
  await store.add('keys', {
    signing: privateKey.export({ format: 'jwk' }),
    cookies: randomBytes(32).toString('base64url'),
  } satisfies Keys);
  return keysOf(store);
}
