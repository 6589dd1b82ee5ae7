import { abbreviate } from '@/text/clip';
import { isBlock, TAG } from '@/text/html';
import { entriesIn, IS_UNSPACED, wordsIn } from './entries';
import { applyRules } from './grammar';
import { type Language, UNSPACED } from './language';
import { type Headword, Lexicon } from './lexicon';
import { segment } from './segmenting';
import { separatedVerbs } from './separable-verbs';

const SENTENCE_LENGTH = 140;
const LONGEST_WORD = 60;
const SENTENCE_END = /(?<=[.!?…؟।]["'”’»)]?)\s+|(?<=[。！？]」?)(?!」)|\n\s*\n/;
/** A full line that ends inside a script without spaces may end inside a word. */
const WRAPPED_LINE = new RegExp(`\n(?<=.{20}[${UNSPACED}]\n)(?=[${UNSPACED}])`, 'gu');
const TAGS = new RegExp(TAG, 'g');
/** Addresses, and readings in any of the ways that texts give them. */
const NOT_WORDS =
  /https?:\/\/\S+|www\.\S+|(?<=\p{sc=Han})[[(（《][ぁ-んァ-ンー]+[\])）》]|\u00ad/gu;

export type FieldOfNote = [noteId: number, html: string];

/** One word of a text, in all of its forms. */
export interface CountedWord {
  /** As the text first has it. */
  word: string;
  count: number;
  /** How many running words it is: more than `count` for a phrase. */
  length: number;
  /** Empty if it is missing. */
  noteIds: number[];
  sentence: string;
}

/** With `withSentences`, each word of a sentence in a field counts as a word of that note. */
export function lexiconOf(
  fields: FieldOfNote[],
  language: Language,
  withSentences = false,
): Lexicon {
  const lexicon = new Lexicon(language);
  const empty = new Lexicon(language);
  for (const [noteId, html] of fields) {
    for (const entry of entriesIn(html, language, withSentences)) {
      lexicon.add(entry, noteId);
      if (!entry.isSentence || !withSentences) continue;
      for (const word of entry.words.flatMap((run) =>
        IS_UNSPACED.test(run) ? segment(run, language, empty) : run,
      ))
        for (const form of [word, ...language.bases(word)])
          lexicon.add({ words: [form], isNoun: false }, noteId);
    }
  }
  return lexicon;
}

/** The different words of a text, the most frequent first. */
export function countWords(text: string, language: Language, lexicon: Lexicon): CountedWord[] {
  const counted = new Map<Headword | string, CountedWord>();
  const lookups = new Map<string, Headword | undefined>();
  const find = (word: string): Headword | undefined => {
    if (!lookups.has(word)) lookups.set(word, lexicon.find(word));
    return lookups.get(word);
  };
  const partsOf = (word: string): string[] => {
    if (IS_UNSPACED.test(word)) return segment(word, language, lexicon);
    if (!word.includes('-') || find(language.fold(word))) return [word];
    const parts = word.split('-');
    return parts.some((part) => find(language.fold(part))) ? parts : [word];
  };

  for (const sentence of sentencesOf(text)) {
    const written = wordsIn(sentence, language)
      .flatMap(partsOf)
      .map((word) => abbreviate(word, LONGEST_WORD));
    const folded = written.map((word) => language.fold(word));
    const verbs = separatedVerbs(sentence, folded, language.grammar.separable, find);
    const prefixes = new Set([...verbs.values()].map(({ prefixAt }) => prefixAt));
    for (let at = 0, length = 1; at < written.length; at += length, length = 1) {
      if (prefixes.has(at)) continue;
      const verb = verbs.get(at);
      const word = folded[at] as string;
      const headword = verb?.headword ?? lexicon.findPhrase(folded, at) ?? find(word);
      length = headword?.words.length ?? 1;
      const keys = headword ? [headword] : keysOfMissing(word, language, counted);
      const shown = verb
        ? `${written[at]} … ${written[verb.prefixAt]}`
        : written.slice(at, at + length).join(' ');
      const entry = keys.map((key) => counted.get(key)).find(Boolean) ?? {
        word: shown,
        count: 0,
        length: 0,
        noteIds: headword?.noteIds ?? [],
        sentence: headword ? '' : excerpt(sentence, shown),
      };
      for (const key of keys) if (!counted.has(key)) counted.set(key, entry);
      // A capital may be only that of a sentence's first word.
      if (at === 0 && entry.count === 0 && language.code !== 'de')
        entry.word = shown.replace(/^\p{Lu}(?!\p{Lu})/u, (first) => language.fold(first));
      entry.count++;
      entry.length += verb ? 2 : length;
    }
  }
  return [...new Set(counted.values())].sort((a, b) => b.count - a.count);
}

/** A stretch with no punctuation, such as a word list, is cut at a space, so that finding a word in it stays quick. */
function sentencesOf(text: string): string[] {
  return text
    .replace(/<r[tp]>[^<]*/g, '')
    .replace(TAGS, (tag) => (isBlock(tag) ? '\n\n' : ''))
    .normalize()
    .replace(NOT_WORDS, '')
    .replace(WRAPPED_LINE, '')
    .split(SENTENCE_END)
    .flatMap((sentence) => sentence.match(/[^]{1,2000}(?:\s|$)|[^]{1,2000}/gu) ?? []);
}

/** Missing words that share a key are forms of one word. With no note to compare with, a stem alone would join too many. */
function keysOfMissing(
  word: string,
  language: Language,
  counted: Map<Headword | string, CountedWord>,
): string[] {
  const { grammar, stem, bases } = language;
  if (grammar.invariable?.has(word) || grammar.articles?.has(word)) return [word];
  const forms = [word, ...bases(word), ...applyRules(grammar.rules, word)];
  if (!stem) return forms;
  const key = `stem ${stem(word)}`;
  const other = language.fold(counted.get(key)?.word ?? word);
  const isSame =
    other === word ||
    !grammar.isFormOf ||
    grammar.isFormOf(word, other, false) ||
    grammar.isFormOf(other, word, false);
  return isSame ? [...forms, key] : forms;
}

function excerpt(sentence: string, word: string): string {
  if (sentence.length <= SENTENCE_LENGTH) return sentence.replace(/\s+/g, ' ').trim();
  const start = Math.max(sentence.indexOf(word) - SENTENCE_LENGTH / 2, 0);
  const part = sentence.slice(start, start + SENTENCE_LENGTH + 1).replace(/\s/g, ' ');
  return abbreviate(
    start > 0 ? `…${part.replace(/^\S{0,15} /, '')}` : part,
    SENTENCE_LENGTH,
  ).toWellFormed();
}
