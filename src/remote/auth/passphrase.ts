import { randomBytes, randomInt, scrypt, timingSafeEqual } from 'node:crypto';

/** Lower-case letters that are easy to type on a phone and hard to confuse. */
const LETTERS = 'abcdefghjkmnpqrstuvwxyz';
const COST = { N: 2 ** 14, r: 8, p: 5 };

export interface PassphraseHash {
  salt: string;
  hash: string;
}

/** Twenty letters, which is 90 bits. */
export function newPassphrase(): string {
  const group = (): string =>
    Array.from({ length: 5 }, () => LETTERS.charAt(randomInt(LETTERS.length))).join('');
  return Array.from({ length: 4 }, group).join('-');
}

export function hashPassphrase(
  passphrase: string,
  salt = randomBytes(16).toString('hex'),
): Promise<PassphraseHash> {
  return new Promise((resolve, reject) =>
    scrypt(passphrase.trim().normalize('NFKC'), salt, 32, COST, (error, key) =>
      error ? reject(error) : resolve({ salt, hash: key.toString('hex') }),
    ),
  );
}

/** It takes as long when there is nothing to compare with, so that names cannot be probed. */
export async function matches(passphrase: string, known?: PassphraseHash): Promise<boolean> {
  const { hash } = await hashPassphrase(passphrase, known?.salt);
  return known !== undefined && timingSafeEqual(Buffer.from(hash), Buffer.from(known.hash));
}
