// Decides which field of a deck's notes holds the words of a text's language.
import { unique } from '@/core/lists';
import { withoutClozeSigns } from '@/text/cloze';
import { countWords, type FieldOfNote, lexiconOf } from './counting';
import { entriesIn, plainText } from './entries';
import { codeOfName, Language, languagesOf } from './language';

/** In characters. A shorter text does not show its language for sure. */
const SHORT_TEXT = 300;
const CANDIDATES = 2;
/** In characters: how much of a text is looked at for these choices. */
const OPENING = 3000;
/** With fewer notes, the detector is too often wrong to rule a field out. */
const SURE_SAMPLE = 20;
const LEAST_FIT = 0.6;
const MANY_HITS = 0.3;

const OTHER_CONTENT =
  /sentence|example|context|meaning|translation|definition|gloss|notes?\b|extra|hint|audio|sound|image|picture|source|speech|gender|synonym|antonym|\bipa\b|pinyin|romaji/i;
const WORD_CONTENT = /^(target ?)?(word|vocab|expression|term|lemma|headword)/i;

/** Some notes of one type in one deck: each field's name, and its text in each note. */
export type Sample = [name: string, texts: string[]][];

const numbered = (texts: string[]): FieldOfNote[] => texts.map((html, index) => [index, html]);

/** The share of a field's notes whose word is in the text. */
function shareOfHits(texts: string[], text: string, language: Language): number {
  const words = countWords(text, language, lexiconOf(numbered(texts), language));
  return new Set(words.flatMap(({ noteIds }) => noteIds)).size / texts.length;
}

/** The detector often takes a short text for a related language, so it also counts in which one the notes have its words. */
export function detectLanguage(text: string, samples: Sample[]): string | undefined {
  const own = languagesOf(text.slice(Math.max((text.length - OPENING) / 2, 0)));
  if (text.length >= SHORT_TEXT) return [...own.keys()][0];

  const scores = new Map(own);
  const languages = new Map<string, Language>();
  for (const [, texts] of samples.flat()) {
    const ofField = languagesOfField(texts);
    for (const code of unique(
      [own, ofField].flatMap((fits) => [...fits.keys()].slice(0, CANDIDATES)),
    )) {
      const language = languages.get(code) ?? new Language(code);
      languages.set(code, language);
      const words = countWords(text, language, lexiconOf(numbered(texts), language));
      const found = words.filter(({ noteIds }) => noteIds.length > 0).length / (words.length || 1);
      const score = (own.get(code) ?? 0) + 1.5 * found * (1 + (ofField.get(code) ?? 0));
      scores.set(code, Math.max(score, scores.get(code) ?? 0));
    }
  }
  return [...scores].sort(([, a], [, b]) => b - a).find(([, score]) => score > 0)?.[0];
}

function languagesOfField(texts: string[]): Map<string, number> {
  return languagesOf(
    texts
      .map((html) => plainText(withoutClozeSigns(html)).replace(/\[sound:[^\]]*\]/g, ''))
      .join('\n'),
  );
}

/** For each sample, the field that holds single words or phrases in this language, if one does. */
export function chooseFields(
  samples: Sample[],
  text: string,
  language: Language,
): (string | undefined)[] {
  const strict = samples.map((sample) => chooseField(sample, text, language, false));
  if (strict.some(Boolean)) return strict;
  // The detector may have taken the only vocabulary for another language, as it does with Latinate English.
  return samples.map((sample) => chooseField(sample, text, language, true));
}

function chooseField(
  sample: Sample,
  text: string,
  language: Language,
  lenient: boolean,
): string | undefined {
  const scored = sample.map(([name, texts], index) => {
    const filled = texts.filter(Boolean);
    // A field that few notes fill counts for less, and the first field wins a tie.
    const weight = (filled.length / texts.length) ** 0.25 * (index === 0 ? 1.2 : 1);
    return {
      name,
      score: weight * scoreOf(name, filled, text.slice(0, OPENING), language, lenient),
    };
  });
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0]?.name;
}

function scoreOf(
  name: string,
  texts: string[],
  text: string,
  language: Language,
  lenient: boolean,
): number {
  const named = name
    .split(/[^\p{L}]+/u)
    .map(codeOfName)
    .find(Boolean);
  if (OTHER_CONTENT.test(name) || (named && named !== language.code)) return 0;
  const entries = texts.map((html) => entriesIn(html, language)[0]).filter((entry) => !!entry);
  const short = entries.filter(({ isSentence }) => !isSentence);
  if (short.length === 0 || short.length < entries.length / 3) return 0;

  const languages = languagesOfField(texts);
  // Words in kanji alone look Chinese.
  const fit = named
    ? 1
    : (languages.get(language.code) ?? (language.code === 'ja' && languages.has('zh') ? 1 : 0));
  const isSmall = short.length < SURE_SAMPLE;
  const isSurelyOther = languages.size === 1 || languages.get('en') === 1;
  const hits = shareOfHits(texts, text, language);
  const mayFit = lenient ? !isSurelyOther || (isSmall && hits > 0) : isSmall && hits >= MANY_HITS;
  if (fit < LEAST_FIT && !mayFit) return 0;
  const byName = named || WORD_CONTENT.test(name) ? 1 : 0;
  return (0.1 + fit + 2 * hits + byName) * (short.length / entries.length);
}
