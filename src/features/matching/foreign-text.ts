import { words } from '@/text/html';
import { FILLER, IS_UNSPACED, wordsOf } from './terms';

/** Common words of other languages in the Latin alphabet. None is a word or an abbreviation in English. */
const FOREIGN_WORDS = words(
  'el los las una del que por para con es la le les des du une est et dans sur qui pour de ' +
    'der das und ist ein eine von zu mit nicht bei wird welche il di che della sono gli um uma os ' +
    'het een van zijn och att det som og ja ei jest nie się ve bir yang dan adalah ang ng',
);
const MIN_FOREIGN_SHARE = 0.1;

/**
 * It takes clear signs, since English notes are full of names and Latin, and the answer decides on a
 * large download. A language detector takes terse medical English for Romanian or Catalan.
 */
export function seemsForeign(texts: readonly string[]): boolean {
  let [all, foreign, english] = [0, 0, 0];
  for (const word of texts.flatMap(wordsOf)) {
    const count = IS_UNSPACED.test(word) ? Math.ceil(word.length / 2) : 1;
    all += count;
    if (FILLER.has(word)) english += Number(word.length > 2);
    else if (isForeign(word)) foreign += count;
  }
  return foreign >= all * MIN_FOREIGN_SHARE && foreign > english;
}

/** A lone Greek letter, as in β1 or TNFα, is no sign. */
function isForeign(word: string): boolean {
  return FOREIGN_WORDS.has(word) || /[^\p{ASCII}\p{sc=Greek}]|\p{sc=Greek}{3}/u.test(word);
}
