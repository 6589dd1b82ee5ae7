// What a Snowball stemmer does not know: articles, forms that it misses, and words that it wrongly joins.
import { words } from '@/text/html';

/** A pattern for an inflected form, and its possible dictionary forms. */
export type Rule = [form: RegExp, ...bases: string[]];

export interface Grammar {
  /** Before a noun in a field. */
  articles?: Set<string>;
  /** Before a verb in a field. */
  particles?: Set<string>;
  /** Prefixes that a verb leaves at the end of its clause. */
  separable?: Set<string>;
  /** From a reflexive verb in a field to the plain one, whose stem its forms have. */
  reflexive?: Rule;
  /** A short word that is written onto the next. */
  elision?: RegExp;
  rules?: Rule[];
  /** These never lead to a word that has an article: la casa is no form of el caso. */
  rulesExceptNouns?: Rule[];
  /** Frequent words that look like a form of some other word. */
  invariable?: Set<string>;
  /** Whether a word is a form of a field's word that has the same stem. By default it is. */
  isFormOf?(word: string, base: string, isNoun: boolean): boolean;
}

const isIberianVerb = (_: string, base: string, isNoun: boolean): boolean =>
  !isNoun && /[aeiíoô]r(-?se)?$/.test(base);

/** The stemmer also joins university and universe. */
function differsByEnglishEnding(word: string, base: string): boolean {
  const [short, long] = word.length < base.length ? [word, base] : [base, word];
  const root = short.replace(/(ie|e|y)$/, '');
  return long.startsWith(root) && /^.?('?s|e'?s|ed|e?ing|'s)$/.test(long.slice(root.length));
}

/** Only these take -er and -est, since a corner is not more corn. */
const SHORT_ADJECTIVES =
  'big bright broad cheap clean clear close cold cool dark deep fast fat few fine fresh full great ' +
  'hard high hot kind large late light long loud low near new nice old poor quick quiet rich sad ' +
  'safe short simple slow small smart soft strong sweet tall thick thin warm weak wet wide wise young';
const ENGLISH_COMPARISONS = [...words(SHORT_ADJECTIVES)].map((adjective): Rule => [
  new RegExp(`^${adjective.replace(/e$/, '')}${adjective.at(-1)}?e(r|st)$`),
  adjective,
]);

const ITALIAN_PLURALS: Rule[] = [
  [/h?i$/, 'o', 'e', 'io'],
  [/h?e$/, 'a', 'ia'],
  [/(?<=m|ist)i$/, 'a'],
];

/** A Dutch verb's stem is spelt otherwise before -en: loopt is of lopen, and zit of zitten. */
const dutchVerb = (stem: string, ...bases: string[]): Rule => [
  new RegExp(`^(?:ge)?${stem}(?:[td](?:en?)?)?$`),
  ...bases,
];

/** A tense's suffix, with any past and personal endings after it. */
const turkishVerb = (tense: string, ...bases: string[]): Rule => [
  new RegExp(
    `(?<=..)(?:${tense})([dt][ıiuü])?([mnk]|y?[ıiuü][mz]|s[ıiuü]n|(s[ıiuü])?n[ıiuü]z|l[ae]r)?$`,
  ),
  ...bases,
];

export const GRAMMARS: Record<string, Grammar | undefined> = {
  en: {
    articles: words('the a an'),
    particles: words('to'),
    rules: [
      [/(?<=[sxzo]|[cs]h)es$/, ''],
      [/(?<=..)ves$/, 'f', 'fe'],
      [/'s$/, ''],
    ],
    rulesExceptNouns: [[/(?<=...)ie(r|st)$/, 'y'], ...ENGLISH_COMPARISONS],
    invariable: words('evening during'),
    isFormOf: differsByEnglishEnding,
  },
  es: {
    articles: words('el la los las un una unos unas'),
    rules: [
      [/(?<=..[aeiouáéó])s$/, ''],
      [/(?<=.[^aeou])es$/, ''],
      [/ces$/, 'z'],
      [/ones$/, 'ón'],
      [/eses$/, 'és'],
      [/enes$/, 'én'],
      [/ines$/, 'ín'],
      [/á(..?en)es$/, 'a$1'],
      [/í(..?en)es$/, 'i$1'],
      [/ó(..?en)es$/, 'o$1'],
    ],
    rulesExceptNouns: [
      [/(?<=...)as?$/, 'o'],
      [/(?<=or)as?$/, ''],
      [/(?<=..)(o|[ae][sn]?|[aei]mos)$/, 'ar', 'er', 'ir'],
      [/ie([^aeiou]+)(o|[ae][sn]?)$/, 'e$1ar', 'e$1er', 'e$1ir'],
      [/ue([^aeiou]+)(o|[ae][sn]?)$/, 'o$1ar', 'o$1er', 'o$1ir', 'u$1ar'],
      [/i([^aeiou]+)(o|e[sn]?|ió|ieron|iendo)$/, 'e$1ir'],
      [/u([^aeiou]+)(ió|ieron|iendo)$/, 'o$1ir'],
      [/(?<=..)y(endo|ó|eron)$/, 'er', 'ir'],
      [/(?<=..)qué$/, 'car'],
      [/(?<=..)cé$/, 'zar'],
      [/(?<=..)zco$/, 'cer', 'cir'],
    ],
    invariable: words(
      'para como una uno unas unos entre sobre nada este esta esto estos estas pero',
    ),
    isFormOf: isIberianVerb,
  },
  pt: {
    articles: words('o a os as um uma'),
    reflexive: [/-se$/, ''],
    rules: [
      [/(?<=..)s$/, ''],
      [/(?<=[rsz])es$/, ''],
      [/(ões|ães)$/, 'ão'],
      [/ns$/, 'm'],
      [/(?<=[aeo])is$/, 'l'],
    ],
    rulesExceptNouns: [[/(?<=...)as?$/, 'o']],
    invariable: words('para com como entre sobre nada este esta'),
    isFormOf: isIberianVerb,
  },
  fr: {
    articles: words("le la les l' un une des du"),
    particles: words("se s'"),
    elision: /^([cdjlmnst]|(jus|lors|puis)?qu)'/,
    rules: [
      [/(?<=...)[sx]$/, ''],
      [/aux$/, 'al'],
    ],
    rulesExceptNouns: [
      [/(?<=...)(e?ons|ent)$/, 'er', 'ir', 're'],
      [/ç(ons|ai[st]|aient|ant)$/, 'cer'],
      [/(?<=.[nr]d)(s|ue?s?)?$/, 're'],
      [/(?<=...)es?$/, ''],
      [/(?<=..)([lnst])\1es?$/, '$1'],
      [/(?<=n)ches?$/, 'c'],
      [/(?<=.)elles?$/, 'eau'],
      [/(?<=..)ves?$/, 'f'],
    ],
    invariable: words('mais entre dans sans vers pas par'),
    isFormOf: (_word, _base, isNoun) => !isNoun,
  },
  it: {
    articles: words("il lo la i gli le l' un uno una un'"),
    elision: /^([cdlmstv]|un|(a|da|de|ne|su|que)ll|quest)'/,
    reflexive: [/rsi$/, 're'],
    rules: [
      [/([cg])he$/, '$1a'],
      [/([cg])hi$/, '$1o'],
    ],
    rulesExceptNouns: [
      [/([cg])he$/, '$1o'],
      [/(?<=...)[aio]$/, 'arsi', 'ersi', 'irsi'],
    ],
    isFormOf: (word, base, isNoun) => !isNoun || applyRules(ITALIAN_PLURALS, word).includes(base),
  },
  de: {
    articles: words('der die das ein eine'),
    particles: words('sich'),
    separable: words(
      'ab an auf aus bei ein fern fest her hin los mit nach statt teil um vor weg weiter zu zurück zusammen',
    ),
    rules: [[/innen$/, 'in']],
    rulesExceptNouns: [
      [/(?<=...)e?(t|te|ten|test|tet|st)$/, 'en', 'n'],
      [/^(.*?)ge(..+?)(e?t|en)$/, '$1$2en', '$1$2n'],
      [/(ä)([^aeiou]+?)s?t$/, 'a$2en'],
      [/^(..+?)zu(..+n)$/, '$1$2'],
      [/(?<=...n)d(e[mnrs]?)?$/, ''],
    ],
    invariable: words('schon nicht seit'),
    // A noun's endings only add to it: seit is no form of die Seite.
    isFormOf: (word, base, isNoun) => !isNoun || word.length >= base.length,
  },
  nl: {
    articles: words('de het een'),
    particles: words('zich'),
    separable: words('aan af binnen door in mee na om op terug toe uit voor weg'),
    rules: [
      [/(?<=..)zen$/, 's'],
      [/(?<=..)ven$/, 'f'],
    ],
    rulesExceptNouns: [
      [/(?<=...)t$/, 'en'],
      dutchVerb('(..+?)', '$1en'),
      dutchVerb('(.*?)([aeou])\\2([^aeiou])', '$1$2$3en'),
      dutchVerb('(.*?[^aeiou][aeiou])([^aeiou])', '$1$2$2en'),
      dutchVerb('(.+?)([aeou]?)\\2f', '$1$2ven'),
      dutchVerb('(.+?)([aeou]?)\\2s', '$1$2zen'),
    ],
    invariable: words('het met niet dat wat'),
    isFormOf: (word, _base, isNoun) => !isNoun || /(en|s|je)$/.test(word),
  },
  ca: { articles: words("el la els les l' un una"), elision: /^[dlmnst]'/ },
  sv: { articles: words('en ett'), particles: words('att'), rules: [[/(?<=...)et$/, '', 'e']] },
  da: { articles: words('en et'), particles: words('at') },
  no: { articles: words('en ei et'), particles: words('å') },
  ro: { articles: words('un o'), particles: words('a se') },
  hu: { articles: words('a az') },
  el: { articles: words('ο η το οι τα') },
  tr: {
    rules: [[/'.*$/, '']],
    rulesExceptNouns: [
      turkishVerb('(m[ae])?([dt][ıiuü]|m[ıiuü]ş|y?[ae]c[ae][kğ]|m[ae]l[ıi])', 'mak', 'mek'),
      turkishVerb('m?[ıiuü]yor', 'mak', 'mek', 'amak', 'emek'),
      turkishVerb('yor', 'mak', 'mek'),
      turkishVerb('d(iyor|ece[kğ]|er)', 'tmek'),
      turkishVerb('[aeıiuü]r|m[ae]z', 'mak', 'mek'),
    ],
  },
  ru: {
    rules: [[/(?<=..ь)[еию]$/, 'я']],
    rulesExceptNouns: [
      [/(?<=.[бвмпф])лю$/, 'ить', 'еть'],
      [/(?<=..)ш(у|ешь|ет|ем|ете|ут)$/, 'сать', 'сить'],
      [/(?<=..)ж(у|ешь|ет|ем|ете|ут)$/, 'зать', 'дить', 'деть'],
      [/(?<=.)у(ю|ешь|ет|ем|ете|ют)$/, 'овать', 'евать'],
      [/(?<=[^аеиоуыэюя])([кнц])([аеиуыюя]|[ео][мв]|ей|[ая](х|ми?))$/, 'е$1', 'е$1ь', 'о$1'],
    ],
    invariable: words('другой потом'),
  },
  ar: { rules: [[/^[وف]?([بك]?ال|لل)(?=..)/, '']] },
};

export function applyRules(rules: Rule[] | undefined, word: string): string[] {
  return (rules ?? []).flatMap(([form, ...bases]) =>
    form.test(word) ? bases.map((base) => word.replace(form, base)) : [],
  );
}
