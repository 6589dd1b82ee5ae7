import type { Headword } from './lexicon';

export interface SeparatedVerb {
  headword: Headword;
  /** The place of its prefix among the words. */
  prefixAt: number;
}

const LAST_OF_CLAUSE = /(?<!\p{L})\p{L}+(?=\s*(?:[^\p{L}\p{N}\s-]|$|(?:und|oder|en|of)\s))/gu;

/** The verbs of a sentence whose prefix ends the clause, as in "Er steht um sieben auf", by their place among its words. */
export function separatedVerbs(
  sentence: string,
  words: string[],
  prefixes: Set<string> | undefined,
  find: (word: string) => Headword | undefined,
): Map<number, SeparatedVerb> {
  const verbs = new Map<number, SeparatedVerb>();
  if (!prefixes) return verbs;
  const lastWords = new Set(sentence.match(LAST_OF_CLAUSE));
  let start = 0;
  words.forEach((prefix, prefixAt) => {
    if (!prefixes.has(prefix) || !lastWords.has(prefix)) return;
    for (let at = start; at < prefixAt; at++) {
      const headword = find(prefix + words[at]);
      const [base = ''] = headword?.words ?? [];
      if (!headword || headword.isNoun || !base.startsWith(prefix) || !base.endsWith('n')) continue;
      verbs.set(at, { headword, prefixAt });
      start = prefixAt + 1;
      break;
    }
  });
  return verbs;
}
