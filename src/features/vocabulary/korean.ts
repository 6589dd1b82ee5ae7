// Korean inflection, which no Snowball stemmer covers. Endings merge with a stem's last syllable,
// so verbs are taken apart letter by letter (NFD).
import { applyRules, type Rule } from './grammar';

const PARTICLES =
  /(?<=.)들?((에서?|에게|한테|으?로|부터|까지)[는도]?|[은는이가을를의도만와과]|입니다|이에요|예요|들)$/;

const byLetter = (pattern: string, ...bases: string[]): Rule => [
  new RegExp(`(?:${pattern.normalize('NFD')})$`),
  ...bases.map((base) => base.normalize('NFD')),
];

const AFTER_STEM = byLetter(
  '(?<=.)((겠)?(습니다|다|고|지만|네요|는데)|겠어요|ᆸ니다|는다|ᆫ다|(으)?(면|세요|니까)|게|는|은)',
  '',
);
/** These follow the form in 아 or 어. */
const AFTER_INFINITIVE = byLetter('ᆻ(어요|습니다|다|고|지만|는데|어)|요|서', '');
/** From that form to the stem. */
const CONTRACTIONS: Rule[] = [
  byLetter('(?<=.)(아|어)', ''),
  byLetter('워', 'ᆸ'),
  byLetter('해', '하'),
  byLetter('ᅧ', 'ᅵ', 'ᅧ'),
  byLetter('ᅪ', 'ᅩ'),
  byLetter('ᅯ', 'ᅮ'),
  byLetter('ᅫ', 'ᅬ'),
  byLetter('(ᅡ|ᅥ)', '$1', 'ᅳ'),
  byLetter('(ᅢ|ᅦ)', '$1'),
];

/** All dictionary forms that a word could be an inflection of. Most are not words, so they must be looked up. */
export function koreanBases(word: string): string[] {
  const letters = word.normalize('NFD');
  const stems = [
    ...applyRules([AFTER_STEM], letters),
    ...applyRules([AFTER_INFINITIVE], letters).flatMap((form) => applyRules(CONTRACTIONS, form)),
  ].map((stem) => stem.normalize());
  return [
    ...applyRules([[PARTICLES, '']], word),
    ...stems.map((stem) => `${stem}다`),
    // A note may have only the noun of 공부하다.
    ...stems.flatMap((stem) => applyRules([[/(?<=..)하$/, '']], stem)),
  ];
}
