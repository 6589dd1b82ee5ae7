import { newStemmer } from 'snowball-stemmers';
import { memoize } from '@/core/memoize';
import { words } from '@/text/html';

/** Scripts that put no space between words, or join particles to them. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`, 'gu');
export const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');

/** In most other alphabets, the start of a word stands in well for its stem. */
const STEM_LENGTH = 5;
const ENGLISH = newStemmer('english');

/** English words that say nothing by themselves. Negations and words such as "before" do. */
export const FILLER = words(
  'a an the of in on at by for as and is are was were be been being has have had do does did it its ' +
    's this that these those there their which what who whom whose where when why how also',
);

/** The words of a text in lower case. A run in a script without spaces counts as one. */
export function wordsOf(text: string): string[] {
  return text.normalize('NFKC').toLowerCase().match(WORD) ?? [];
}

export const englishStem = memoize((word) => (/^[a-z]+$/.test(word) ? ENGLISH.stem(word) : word));

/** Each two neighbouring characters, or the only one. */
export function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.length < 2
    ? characters
    : characters.slice(1).map((c, at) => characters[at] + c);
}

const termsOfWord = memoize((word) => formsOf(word).map(hashOf));

/** What a text is searched by, in order. Each term is a hash, which is quicker to store and to compare. */
export function termsOf(text: string): number[] {
  const terms: number[] = [];
  for (const word of wordsOf(text)) terms.push(...termsOfWord(word));
  // The copy has no room to spare.
  return terms.slice();
}

function formsOf(word: string): string[] {
  if (FILLER.has(word)) return [];
  if (IS_UNSPACED.test(word))
    return [...new Set([...pairsOf(word), ...(word.match(/\p{sc=Han}/gu) ?? [])])];
  // Accents, and the optional vowel signs of Hebrew and Arabic.
  const bare = word.normalize('NFD').replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g, '');
  if (/^[\p{sc=Latin}\d]*$/u.test(bare)) return [englishStem(bare.replaceAll('ß', 'ss'))];
  return bare.length > STEM_LENGTH ? [bare, bare.slice(0, STEM_LENGTH)] : [bare];
}

/** FNV-1a in 30 bits, which V8 keeps as a small integer. */
export function hashOf(term: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  return hash >>> 2;
}
