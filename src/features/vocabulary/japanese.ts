// Japanese inflection, which no Snowball stemmer covers.
import { applyRules, type Rule } from './grammar';

/** The last kana of a godan verb in its dictionary form, and in each stem. */
const GODAN = {
  u: 'うくぐすつぬぶむる',
  a: 'わかがさたなばまら',
  i: 'いきぎしちにびみり',
  e: 'えけげせてねべめれ',
  o: 'おこごそとのぼもろ',
};
const AFTER_ICHIDAN_STEM = '(?<=[いきぎじちにびみりえけげせぜてでねべめれ\\p{sc=Han}])';
const MAX_STEPS = 5;

/** The endings that follow a stem, for each class of verb. */
function afterStem(stem: keyof typeof GODAN, endings: string): Rule[] {
  return [...GODAN[stem]].map((kana, index) => [
    new RegExp(`(?<=.)${kana}(${endings})$`),
    GODAN.u.charAt(index),
  ]);
}

const AFTER_I_STEM = 'ます|たい|ながら|なさい|すぎる|やすい|にくい|そう';

/** Each takes one ending off. 食べられませんでした takes three. */
const RULES: Rule[] = [
  [/(ました|ませんでした|ません|ましょう|まして)$/, 'ます'],
  [/(?<=[てで])(い?る|ください|しまう|おく|ある)$/, ''],
  [/(?<=[ただ])[らり]$/, ''],
  [/(?<=.)(かった|くない|くて|ければ|く|そう|すぎる)$/, 'い'],
  [/(?<=.)ちゃう$/, 'て'],
  [/(?<=ん)じゃう$/, 'で'],
  [/ないで$/, 'ない'],
  ...afterStem('i', AFTER_I_STEM),
  ...afterStem('a', 'ない|ず|れる|せる'),
  ...afterStem('e', 'ば|る'),
  ...afterStem('o', 'う'),
  [
    new RegExp(
      `${AFTER_ICHIDAN_STEM}(${AFTER_I_STEM}|ない|ず|[てた]|られる|させる|れば|よう)$`,
      'u',
    ),
    'る',
  ],
  [/(?<=.)っ[てた]$/, 'う', 'つ', 'る'],
  [/(?<=行|^い)っ[てた]$/, 'く'],
  [/(?<=.)い[てた]$/, 'く'],
  [/(?<=.)い[でだ]$/, 'ぐ'],
  [/(?<=.)し[てた]$/, 'す'],
  [/(?<=.)ん[でだ]$/, 'む', 'ぶ', 'ぬ'],
  [new RegExp(`(し(${AFTER_I_STEM}|ない|[てた]|よう)|される|させる|すれば)$`), 'する'],
  [/^(き(ます|[てた])|こない)$/, 'くる'],
  [/(?<=^[^\p{sc=Hiragana}]{2,})する$/u, ''],
];

/** A verb's stem by itself, as in 飲みに行く. */
const BARE_STEMS: Rule[] = [...afterStem('i', ''), [/(?<=[えけげせてねべめれ])$/, 'る']];

/** All dictionary forms that a word could be an inflection of. Most are not words, so they must be looked up. */
export function japaneseBases(word: string): string[] {
  if (!/[ぁ-ん]$/.test(word)) return [];
  const found = new Set<string>();
  let forms = [word];
  for (let step = 0; step < MAX_STEPS && forms.length > 0; step++) {
    forms = forms.flatMap((form) => applyRules(RULES, form)).filter((form) => !found.has(form));
    for (const form of forms) found.add(form);
  }
  return [...found, ...(/^\p{sc=Han}+.$/u.test(word) ? applyRules(BARE_STEMS, word) : [])];
}

/** Particles and the copula. They end a noun, although many words begin with the same kana. */
export const PARTICLE =
  /^(でした|でしょう|です|だった|では(ありません|ない)|じゃ(ありません|ない)|から|まで|より|[はがをにでとものへや])/;

/** Whether these characters could be one inflected word, judged without a dictionary. */
export function looksInflected(span: string, bases: string[]): boolean {
  const [, kanji, kana = ''] = /^(\p{sc=Han}*)([ぁ-ん]+)$/u.exec(span) ?? [];
  if (!kanji) return /^[^はがをにもとの]{1,4}?(ます|ました|ません(でした)?|ましょう)$/.test(kana);
  if (PARTICLE.test(kana)) return false;
  const usual =
    kanji.length === 1
      ? /^.[ぁ-ん]{0,2}[うくぐすつぬぶむるい]$/u
      : /^\p{sc=Han}+(する|[うくぐすつぬぶむるい])$/u;
  return bases.some((base) => usual.test(base));
}
