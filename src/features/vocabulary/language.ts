import { algorithms, newStemmer } from 'snowball-stemmers';
import { detectAll, supportedLanguages, toISO2 } from 'tinyld';
import { invalid } from '@/core/failure';
import { memoize } from '@/core/memoize';
import { type Grammar, GRAMMARS } from './grammar';
import { japaneseBases } from './japanese';
import { koreanBases } from './korean';

const SAMPLE_LENGTH = 3000;
const ENGLISH_NAMES = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
const ALIASES: Record<string, string | undefined> = {
  nb: 'no',
  nn: 'no',
  jp: 'ja',
  mandarin: 'zh',
};

const BASES: Record<string, Language['bases'] | undefined> = { ja: japaneseBases, ko: koreanBases };

/** The scripts that are written without spaces between words. */
export const UNSPACED =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';

export class Language {
  readonly name: string;
  readonly grammar: Grammar;
  /** Absent if Snowball has no stemmer for it. */
  readonly stem?: (word: string) => string;
  /** The dictionary forms that a word may have, where they are derived without a stemmer. */
  readonly bases: (word: string) => string[];

  /** Takes an ISO 639 code. */
  constructor(readonly code: string) {
    this.name = ENGLISH_NAMES.of(code) ?? code;
    this.grammar = GRAMMARS[code] ?? {};
    const algorithm = this.name.toLowerCase().replace('slovenian', 'slovene');
    const stemmer = algorithms().includes(algorithm) ? newStemmer(algorithm) : undefined;
    this.stem = stemmer && memoize((word) => stemmer.stem(word));
    this.bases = memoize(BASES[code] ?? (() => []));
  }

  /** False if only the very form that a note has can be found, in a language that has other forms. */
  get handlesInflection(): boolean {
    return !!this.stem || ['ja', 'ko', 'zh', 'th', 'vi', 'lo', 'km', 'my'].includes(this.code);
  }

  /** One spelling for comparing: lower case, and without the stress and vowel marks that only learners' texts have. */
  fold(word: string): string {
    const lower = this.code === 'tr' ? word.toLocaleLowerCase('tr') : word.toLowerCase();
    return lower
      .normalize('NFKC')
      .replace(/[’ʼ]/g, "'")
      .replace(/[\u0300\u0301\u05b0-\u05c7\u064b-\u0652]/g, '')
      .replaceAll('ё', 'е')
      .replaceAll('œ', 'oe');
  }
}

let codesByName: Map<string, string> | undefined;

/** The code for a language's name, in English or in that language. */
export function codeOfName(name: string): string | undefined {
  codesByName ??= new Map(
    [...supportedLanguages.map(toISO2), 'ca', 'eu', 'sl', 'hr', 'cy', 'sw'].flatMap((code) =>
      [ENGLISH_NAMES, new Intl.DisplayNames(code, { type: 'language' })].map(
        (names) => [names.of(code)?.toLowerCase() ?? code, code] as const,
      ),
    ),
  );
  return codesByName.get(name.toLowerCase());
}

/** The code for `Spanish`, `español`, `es`, `es-MX` or `spa`. */
export function parseLanguage(given: string): string {
  const [tag = ''] = given.toLowerCase().split(/[-_ ]/);
  const code = codeOfName(tag) ?? (/^[a-z]{2,3}$/.test(tag) ? new Intl.Locale(tag).language : tag);
  const known = ALIASES[code] ?? code;
  if (/^[a-z]{2,3}$/.test(known) && ENGLISH_NAMES.of(known)) return known;
  throw invalid(
    `"${given}" is not a known language.`,
    'Give a code such as "es" or "ja", or leave it out.',
  );
}

/** How well each language fits a text, from 1 for the best one downwards, best first. */
export function languagesOf(text: string): Map<string, number> {
  // The detector drops line breaks, which would run a list's words together.
  const sample = text.slice(0, SAMPLE_LENGTH).replace(/\s+/g, ' ');
  const count = (script: RegExp): number => sample.match(script)?.length ?? 0;
  // The detector takes Japanese with many kanji for Chinese.
  const [kana, han] = [count(/[ぁ-んァ-ン]/g), count(/\p{sc=Han}/gu)];
  if (kana + han > count(/\p{L}/gu) / 4) return new Map([[kana > han / 20 ? 'ja' : 'zh', 1]]);
  const found = detectAll(sample);
  return new Map(found.map(({ lang, accuracy }) => [lang, accuracy / (found[0]?.accuracy ?? 1)]));
}
