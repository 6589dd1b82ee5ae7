import { distance } from 'fastest-levenshtein';
import { type DeckTree, lineageOf } from '@/anki/ports/deck-tree';
import { foldCase } from '@/text/names';

/** What tells decks of one series apart: a number, a Roman numeral, a lone letter, or the signs of C++ and C#. */
const LABEL = /\p{N}+|(?<![\p{L}\p{M}'’])(?:[ivx]+|\p{L})(?![\p{L}\p{M}'’])|(?<=\p{L})[+#]+/gu;
/** In these scripts one other character makes another word. */
const SYLLABIC = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}]/u;

const leafOf = (name: string): string => name.split('::').at(-1) ?? name;
const labelsOf = (name: string): string =>
  (foldCase(name).match(LABEL) ?? []).map((label) => label.replace(/^0+/, '')).join();

/** A name without accents, spaces and signs. One with no letter, such as an emoji, stays whole. */
function lettersOf(name: string): string {
  const letters = foldCase(name)
    .normalize('NFD')
    .replace(/[\u0300-\u036f]|\p{Variation_Selector}|[^\p{L}\p{M}\p{N}]/gu, '');
  return letters || name.trim();
}

function typosAllowed(leaf: string): number {
  if (!/\p{L}/u.test(leaf) || SYLLABIC.test(leaf)) return 0;
  const { length } = lettersOf(leaf);
  return length < 4 ? 0 : length < 7 ? 1 : 2;
}

/**
 * Whether the name of a missing deck probably means one that exists: it is mistyped, or lacks its
 * parents. "Lecture 4" beside "Lecture 3" is no slip.
 */
export function looksLikeSlip(name: string, tree: DeckTree): boolean {
  const missing = lineageOf(name).find((level) => !tree.find(level));
  if (missing === undefined) return false;
  const spelling = (path: string): string => path.split('::').map(lettersOf).join('');
  const [letters, labels] = [spelling(missing), labelsOf(missing)];
  const typos = typosAllowed(leafOf(missing));
  const isTopLevel = !missing.includes('::');
  return tree.all
    .flatMap((deck) => (isTopLevel ? [deck.name, leafOf(deck.name)] : [deck.name]))
    .some((other) => labelsOf(other) === labels && distance(spelling(other), letters) <= typos);
}
