import { distance } from 'fastest-levenshtein';
import { groupBy } from '@/core/lists';
import { hasCloze, withoutClozeSigns } from './cloze';
import { duplicateKey } from './fields';
import { foldCase, isAscii } from './names';

const GRAM = 4;
const MAX_LENGTH = 2000;
const MAX_EDITS = 3;
/** Each text is compared with a bounded number of others, so the time grows in step with their count. */
const CANDIDATES_PER_GRAM = 12;
const TABLE_SIZE = 1 << 22;

/** Words that name one of a series, as in Type II or vitamin D. */
export const LABEL = /^(\p{L}|[ivx]+)$/u;
/** Prefixes that change a word's meaning, although they differ as little as a typo. */
const PREFIX = /^(hyper|hypo|inter|intra|micro|macro|endo|ecto|exo|ab|ad|af|ef|un|in|im|de|ex|em)/;
export const NEGATION = /^(no|not|non|never|without|cannot|(is|are|do|does|ca)nt)$/;

/** Punctuation and blanks, apart from a plain space and the signs of a number, as in 1.5 or -3. */
const SEPARATOR = /(?![a-z\d ])[\p{P}\s](?<!\p{N}[.,/](?=\p{N})|(?<!\p{L})-(?=\p{N}))/gu;

/** A field without its markup, cloze signs, letter case and punctuation. */
export function wordsOf(field: string): string {
  const spaced = field.replace(/<(br|\/?div|\/?p|\/?li)\b/gi, ' $&');
  return foldCase(duplicateKey(spaced.includes('{{c') ? withoutClozeSigns(spaced) : spaced))
    .replace(/['’]/g, '')
    .replace(SEPARATOR, ' ')
    .replace(/ {2,}/g, ' ')
    .trim();
}

/** The same without accents. */
export function looseKey(field: string): string {
  const words = wordsOf(field);
  if (isAscii(words)) return words;
  return words
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
}

/** The field of a note that is compared, and its other fields in order. */
export interface ComparedNote {
  question: string;
  answers: string[];
}

/**
 * Whether two notes with near questions have the same answers. One letter or accent can make another
 * word, so only the answers can tell a typo from a different question.
 */
export function haveSameAnswers(a: ComparedNote, b: ComparedNote): boolean {
  const question = wordsOf(a.question);
  const isSameWording = question === wordsOf(b.question);
  // A sentence leaves less doubt than a single term, so one answer may say more than the other.
  const mayAdd = isSameWording || question.split(' ').length > 3;
  const [ours, theirs] = [a.answers.map(answerKey), b.answers.map(answerKey)];
  const pairs = ours.flatMap((one, at) => (one && theirs[at] ? { one, other: theirs[at] } : []));
  if (pairs.length === 0) {
    // Cloze notes hold their answers in the question. Others have only pictures or sounds to compare.
    return (
      isSameWording ||
      hasCloze(a.question) ||
      looseKey(a.answers.join(' ')) === looseKey(b.answers.join(' '))
    );
  }
  return pairs.every(({ one, other }) => {
    if (one === other) return true;
    return (isSameWording && isNear(one, other)) || (mayAdd && onlyAdds(one, other));
  });
}

/** Copies of one picture or recording have different names, so text is compared without them. */
function answerKey(field: string): string {
  return looseKey(field.replace(/\[sound:[^\]]*\]|<img\b[^>]*>/gi, ' '));
}

/** Whether the longer text has all words of the shorter, and adds no negation. */
function onlyAdds(a: string, b: string): boolean {
  const [short = [], long = []] = [a, b]
    .sort((x, y) => x.length - y.length)
    .map((text) => text.split(' '));
  const added = long.filter((word) => !short.includes(word));
  return (
    added.length > 0 &&
    short.every((word) => long.includes(word)) &&
    !added.some((word) => NEGATION.test(word))
  );
}

function editsAllowed({ length }: string): number {
  if (length < 6 || length > MAX_LENGTH) return 0;
  return length < 16 ? 1 : length < 40 ? 2 : MAX_EDITS;
}

/**
 * Maps each key that is near an earlier one to the first key of its group: one that is a few edits away and has
 * the same numbers. A typo changes at most `GRAM + 1` n-grams, so two near texts share one of their rarest.
 */
export function nearGroups(keys: readonly string[]): Map<string, string> {
  const leaders = new Map<string, string>();
  const texts = [...groupBy(keys, numbersIn)]
    .filter(([, alike]) => alike.length > 1)
    .flatMap(([numbers, alike]) =>
      alike.sort().map((key) => ({ key, grams: gramsOf(key, numbers) })),
    );
  const counts = new Uint16Array(TABLE_SIZE);
  for (const { grams } of texts) {
    for (const gram of grams) counts[gram] = Math.min((counts[gram] ?? 0) + 1, 0xffff);
  }

  const leadersWith = new Map<number, string[]>();
  for (const { key, grams } of texts) {
    const rarest = rarestShared(grams, counts, (GRAM + 1) * editsAllowed(key) + 1);
    const leader = firstNear(key, rarest, leadersWith);
    if (leader) leaders.set(key, leader);
    for (const gram of leader ? [] : rarest) {
      const latest = leadersWith.get(gram) ?? [];
      if (latest.unshift(key) > CANDIDATES_PER_GRAM) latest.pop();
      leadersWith.set(gram, latest);
    }
  }
  return leaders;
}

/** Those of a text's `most` rarest n-grams that another text has too, the rarest first. */
function rarestShared(grams: Uint32Array, counts: Uint16Array, most: number): number[] {
  // A typed array of count and n-gram in one number sorts far faster than a comparing function does.
  const ranks = new Float64Array(grams.length);
  grams.forEach((gram, at) => (ranks[at] = (counts[gram] ?? 0) * TABLE_SIZE + gram));
  return [...ranks.sort().subarray(0, most)]
    .filter((rank) => rank >= 2 * TABLE_SIZE)
    .map((rank) => rank % TABLE_SIZE);
}

function firstNear(
  key: string,
  grams: number[],
  withGram: Map<number, string[]>,
): string | undefined {
  const tried = new Set<string>();
  for (const gram of grams) {
    for (const other of withGram.get(gram) ?? []) {
      if (Math.abs(key.length - other.length) > MAX_EDITS || tried.has(other)) continue;
      if (isNear(key, other)) return other;
      tried.add(other);
    }
  }
  return undefined;
}

/** Whether two texts in lower case differ by no more than a typo. */
export function isNear(a: string, b: string): boolean {
  const allowed = Math.min(editsAllowed(a), editsAllowed(b));
  if (Math.abs(a.length - b.length) > allowed) return false;
  const edits = distance(a, b);
  if (edits > allowed + 1 || numbersIn(a) !== numbersIn(b) || haveContrastingWords(a, b))
    return false;
  // Two swapped letters count as one edit.
  return edits <= allowed || [...a].sort().join() === [...b].sort().join();
}

function haveContrastingWords(a: string, b: string): boolean {
  const [words, others] = [a.split(' '), b.split(' ')];
  if (words.length !== others.length) return false;
  return words.some((word, at) => {
    const other = others[at] ?? '';
    if (word === other) return false;
    if (LABEL.test(word) && LABEL.test(other)) return true;
    const [stem, otherStem] = [word.replace(PREFIX, ''), other.replace(PREFIX, '')];
    return stem.length > 3 && stem === otherStem;
  });
}

const numbersIn = (text: string): string => text.match(/[-−]?\p{N}+/gu)?.join(' ') ?? '';

/** A text's n-grams, hashed together with its numbers, since texts with other numbers are never near. */
function gramsOf(key: string, numbers: string): Uint32Array {
  const grams = new Uint32Array(editsAllowed(key) === 0 ? 0 : key.length + GRAM - 1);
  const seed = hash(numbers, 0, numbers.length, 0);
  for (let at = 0; at < grams.length; at++)
    grams[at] = hash(key, at + 1 - GRAM, at + 1, seed) % TABLE_SIZE;
  return grams.sort().filter((gram, at) => gram !== grams[at - 1]);
}

/** FNV-1a. */
function hash(text: string, from: number, to: number, seed: number): number {
  let value = 0x811c9dc5 ^ seed;
  for (let at = Math.max(from, 0); at < Math.min(to, text.length); at++) {
    value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  }
  return (value ^ (value >>> 15)) >>> 0;
}
