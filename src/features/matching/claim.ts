// Whether two notes say nearly the same. A false alarm is worse than a miss, and one changed word can
// turn a fact round, so a note may add a few harmless words to the other, but replace none.
import { unique } from '@/core/lists';
import { clozeParts } from '@/text/cloze';
import { words } from '@/text/html';
import { IDENTIFIER } from './note-text';
import { englishStem, FILLER, IS_UNSPACED, pairsOf, wordsOf } from './terms';

const MAX_CHARACTERS = 1000;
/** Of the longer note's words, the shorter must have this share. */
const MIN_SHARE = 0.7;

const PICTURE = /\[image: ([^\]]{0,300})\]/g;
const SOUND = /\[sound:[^\]]{0,300}\]/g;
/** Signs that are part of what a note says, and numbers with their signs and fractions. */
const SIGN = /[-−]?\d+(?:[.,/:]\d+)*|[\p{Sm}\p{So}\p{Sc}%#*^]|(?<=\S)-(?!\p{L})|\s[-/]\s*\d/gu;
/** A phrase that begins with one of these narrows a fact down. */
const NARROWING = words('in on at for with during after before');
const MAX_SWAPPED_WORDS = 4;
const DECISIVE = words(
  'no not non never none neither nor without cannot t except unless least less anti false rare ' +
    'second third next former only left right upper lower inner outer anterior posterior superior ' +
    'inferior medial lateral proximal distal acute chronic primary secondary male female ' +
    'nicht kein keine ne pas sans nunca sin não sem senza niet geen nie inte ikke ikk не нет без',
);
/** What a vocabulary note may put before its one word. */
const ARTICLE =
  /^(?:(?:to|der|die|das|eine?|el|l[ao]s?|les?|il|un[ae]?|de|het) |l['’])(?=\p{L}+$)/gimu;
/** "Is" and "is what" in Japanese and Chinese, where a question and a cloze differ by them. */
const COPULA = /(?<![ぁ-ん])は(何|どこ|誰)?(ですか)?|です(?![ぁ-ん])|である|是(什么|哪里|谁)?/g;
/** One of a series, as in type II, vitamin D or IL-2. Signs, pictures and pairs of characters count too. */
const LABEL = /^(\p{L}|[ivx]+)$|[^\p{L}\p{M}]/u;

/** The words of a note's question and answer, in order. Extras and explanations are left out. */
export function claimOf(fields: readonly string[], texts: readonly string[]): string[] {
  const clozes = fields.map((field) => (field.includes('{{') ? clozeParts(field) : []));
  // The masks of an image occlusion say nothing in words.
  if (clozes.flat().some(({ kind }) => kind === 'mask')) return [];
  const cloze = clozes.findIndex((parts) => parts.some(({ kind }) => kind === 'open'));
  const [question = '', answer = ''] =
    cloze >= 0
      ? [texts[cloze]]
      : withoutSerial(texts.map((text) => text.replace(SOUND, '').trim()));
  const [paragraph = ''] = answer.split('\n\n');
  const text = `${question}\n${paragraph}`;
  if (text.length > MAX_CHARACTERS) return [];

  const pictures = [...text.matchAll(PICTURE)].map(([label]) => label);
  const plain = text
    .replace(PICTURE, ' ')
    .normalize('NFKC')
    .replace(ARTICLE, '')
    .replace(COPULA, ' ');
  const stems = wordsOf(plain.replace(/^(name|define) /i, '')).flatMap((word) =>
    IS_UNSPACED.test(word) ? pairsOf(word) : stemOf(word),
  );
  return [...stems, ...(plain.match(SIGN) ?? []), ...pictures];
}

/** The words of a claim that say something, once each. */
export function contentOf(claim: readonly string[]): string[] {
  return unique(claim.filter((word) => !FILLER.has(word)));
}

function stemOf(word: string): string {
  return [FILLER, DECISIVE, NARROWING].some((set) => set.has(word)) ? word : englishStem(word);
}

function withoutSerial(texts: string[]): string[] {
  const filled = texts.filter(Boolean);
  return filled.length > 2 && IDENTIFIER.test(filled[0] ?? '') ? filled.slice(1) : filled;
}

/** From counts alone, 0 if two claims cannot be alike, and else up to 1. */
export function overlapOf(shared: number, one: number, other: number): number {
  const share = shared / Math.max(one, other);
  return shared >= 2 && shared === Math.min(one, other) && share >= MIN_SHARE ? share : 0;
}

export function areAlike(one: string[], other: string[]): boolean {
  const [ours, theirs] = [contentOf(one), contentOf(other)];
  const shared = ours.filter((word) => theirs.includes(word));
  if (overlapOf(shared.length, ours.length, theirs.length) === 0) return false;
  const longer = ours.length > theirs.length ? one : other;
  const added = contentOf(longer).filter((word) => !shared.includes(word));
  return added.every((word) => isHarmless(word, longer)) && !isTurnedRound(one, other);
}

function isHarmless(word: string, claim: string[]): boolean {
  const before = claim
    .slice(0, claim.indexOf(word))
    .findLast((other) => !/^(an?|the)$/.test(other));
  const narrows = NARROWING.has(word) || NARROWING.has(before ?? '');
  return !narrows && !DECISIVE.has(word) && !LABEL.test(word) && !IS_UNSPACED.test(word);
}

/** Whether the same words play other parts: numbers in another order, "is inhibited by" for "inhibits", or a swap. */
function isTurnedRound(one: string[], other: string[]): boolean {
  const agreeIn = (part: (claim: string[]) => unknown): boolean =>
    String(part(one)) === String(part(other));
  if (!agreeIn((claim) => contentOf(claim).filter((word) => /^\d+$/.test(word)))) return true;
  if (agreeIn(contentOf) && !agreeIn((claim) => claim.includes('by'))) return true;
  return isSwap(one, other);
}

/** Whether two phrases have changed places around some words, as in "from A to B" and "from B to A". */
function isSwap(one: string[], other: string[]): boolean {
  const differs = (word: string, at: number): boolean => word !== other[at];
  const [start, end] = [one.findIndex(differs), one.findLastIndex(differs) + 1];
  if (one.length !== other.length || start < 0) return false;
  const [ours, theirs] = [one.slice(start, end), other.slice(start, end).join()];
  for (let first = 1; first <= MAX_SWAPPED_WORDS; first++) {
    for (let last = 1; last <= MAX_SWAPPED_WORDS && first + last < ours.length; last++) {
      const swapped = [ours.slice(-last), ours.slice(first, -last), ours.slice(0, first)];
      if (swapped.join() === theirs) return true;
    }
  }
  return false;
}
