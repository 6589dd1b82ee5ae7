import { distance } from 'fastest-levenshtein';
import { identityOf } from './fields';
import { fold } from './names';

const GRAM = 4;
const MAX_LENGTH = 2000;
/** Each text is compared with a bounded number of others, so the time grows in step with their count. */
const CANDIDATES_PER_GRAM = 12;
const TABLE_SIZE = 1 << 22;

/** A field without its markup, cloze signs, letter case, accents and punctuation. */
export function looseKey(field: string): string {
  const spaced = field.replace(/<(br|\/?div|\/?p|\/?li)\b/gi, ' $&');
  return fold(identityOf(spaced).replace(/\{\{c\d[\d,]*::/g, ''))
    .normalize('NFKD')
    .replace(/[\u0300-\u036f'’]/g, '')
    .replace(/(?!(?<=\p{N})[.,/]\p{N}|(?<!\p{L})-\p{N})[\p{P}\s]/gu, ' ')
    .replace(/ +/g, ' ')
    .trim()
    .normalize('NFC');
}

function editsAllowed({ length }: string): number {
  if (length < 6 || length > MAX_LENGTH) return 0;
  return length < 16 ? 1 : length < 40 ? 2 : 3;
}

/**
 * For each key, the key that stands for its group: itself, or one that is a few letters away and has the same
 * numbers. A slip spoils at most `GRAM + 1` of a text's letter groups, so two near texts share one of their rarest.
 */
export function nearGroups(keys: readonly string[]): Map<string, string> {
  const sorted = keys.toSorted();
  const counts = new Uint16Array(TABLE_SIZE);
  for (const key of sorted) {
    for (const gram of gramsOf(key)) counts[gram] = Math.min((counts[gram] ?? 0) + 1, 0xffff);
  }

  const leaders = new Map<string, string>();
  const leadersWith = new Map<number, string[]>();
  for (const key of sorted) {
    const rarest = [...gramsOf(key)]
      .sort((a, b) => (counts[a] ?? 0) - (counts[b] ?? 0) || a - b)
      .slice(0, (GRAM + 1) * editsAllowed(key) + 1)
      .filter((gram) => (counts[gram] ?? 0) > 1);
    const candidates = new Set(rarest.flatMap((gram) => leadersWith.get(gram) ?? []));
    const leader = [...candidates].find((other) => isNear(key, other));
    leaders.set(key, leader ?? key);
    for (const gram of leader ? [] : rarest) {
      leadersWith.set(gram, [key, ...(leadersWith.get(gram) ?? [])].slice(0, CANDIDATES_PER_GRAM));
    }
  }
  return leaders;
}

function isNear(a: string, b: string): boolean {
  const allowed = Math.min(editsAllowed(a), editsAllowed(b));
  if (Math.abs(a.length - b.length) > allowed || numbersIn(a) !== numbersIn(b)) return false;
  const edits = distance(a, b);
  // Two letters that have changed places are one slip.
  return (
    edits <= allowed || (edits === allowed + 1 && [...a].sort().join() === [...b].sort().join())
  );
}

const numbersIn = (text: string): string => text.match(/[-−]?\p{N}+/gu)?.join(' ') ?? '';

/** Hashed, and with the text's numbers mixed in, since texts with other numbers are never near. */
function gramsOf(key: string): Set<number> {
  const grams = new Set<number>();
  if (editsAllowed(key) === 0) return grams;
  const seed = hash(numbersIn(key), 0, Infinity, 0);
  for (let at = 1 - GRAM; at < key.length; at++)
    grams.add(hash(key, at, at + GRAM, seed) % TABLE_SIZE);
  return grams;
}

/** FNV-1a. */
function hash(text: string, from: number, to: number, seed: number): number {
  let value = 0x811c9dc5 ^ seed;
  for (let at = Math.max(from, 0); at < Math.min(to, text.length); at++) {
    value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  }
  return (value ^ (value >>> 15)) >>> 0;
}
