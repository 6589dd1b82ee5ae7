import { distance } from 'fastest-levenshtein';
import { hasCloze, withoutClozeSigns } from './cloze';
import { identityOf } from './fields';
import { fold } from './names';

const GRAM = 4;
const MAX_LENGTH = 2000;
/** Each text is compared with a bounded number of others, so the time grows in step with their count. */
const CANDIDATES_PER_GRAM = 12;
const TABLE_SIZE = 1 << 22;

/** Words that name one of a series, as in Type II or vitamin D. */
const LABEL = /^(\p{L}|[ivx]+)$/u;
/** Beginnings that make another word, and that a typo could pass for. */
const PREFIX = /^(hyper|hypo|inter|intra|micro|macro|endo|ecto|exo|ab|ad|af|ef|un|in|im|de|ex|em)/;
const NEGATION = /^(no|not|non|never|without|cannot|(is|are|do|does|ca)nt)$/;

/** A field without its markup, cloze signs, letter case and punctuation. */
function wordsOf(field: string): string {
  const spaced = field.replace(/<(br|\/?div|\/?p|\/?li)\b/gi, ' $&');
  return fold(identityOf(withoutClozeSigns(spaced)))
    .replace(/['’]/g, '')
    .replace(/(?!(?<=\p{N})[.,/]\p{N}|(?<!\p{L})-\p{N})[\p{P}\s]/gu, ' ')
    .replace(/ +/g, ' ')
    .trim();
}

/** The same without accents. */
export function looseKey(field: string): string {
  return wordsOf(field)
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
}

/** The field of a note that is compared, and its other fields in order. */
export interface Entry {
  question: string;
  answers: string[];
}

/**
 * For two notes whose questions are near. One letter or accent can make another word, so only
 * their answers can tell a typo from a different question.
 */
export function haveSameAnswers(a: Entry, b: Entry): boolean {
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

/** Whether the longer text has all words of the shorter, and does not deny them. */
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
  if (haveContrastingWords(a, b)) return false;
  const edits = distance(a, b);
  // Two letters that have changed places are one slip.
  return (
    edits <= allowed || (edits === allowed + 1 && [...a].sort().join() === [...b].sort().join())
  );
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
