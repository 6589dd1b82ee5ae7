// Finds the words in a field such as "der Hund, -e", "to eat (sth.)" or "食[た]べる".
import { type AnyNode, isTag, isText } from 'domhandler';
import { parseDocument } from 'htmlparser2';
import { clozeNumbers, deletedTexts, hasCloze, withoutClozeSigns } from '@/text/cloze';
import { isBlock } from '@/text/html';
import { PARTICLE } from './japanese';
import { type Language, UNSPACED } from './language';

const LONGEST_FIELD = 5000;
const MOST_WORDS = 4;
const MOST_UNSPACED_CHARACTERS = 8;

const WORD = new RegExp(
  `[${UNSPACED}]+|[[\\p{L}\\p{M}\\p{Nd}]--[${UNSPACED}]]+(?:['’ʼ\u200c\\-][[\\p{L}\\p{M}]--[${UNSPACED}]]+)*`,
  'gv',
);
export const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
/** Anki's furigana: a space marks where the annotated characters begin. */
const FURIGANA = / ?([^\s[\]]+?)\[([ぁ-んァ-ンー]+)[^\]]*\]/g;
const ASIDE = /\([^()]*\)|\[[^[\]]*\]|（[^（）]*）|【[^【】]*】|\{[^{}]*\}/g;
/** Abbreviations that dictionaries put beside a word. */
const LABEL = /(?<=^|\s)(etw|jdn|jdm|jds|sth|sb|qn|qch|qc|adj|adv|pl|sg|[mfn])\.?(?=\s|$)/g;

/** A word or a fixed phrase. */
export interface Entry {
  /** Folded. */
  words: string[];
  /** It had an article. */
  isNoun: boolean;
  /** Too long for a phrase. */
  isSentence: boolean;
}

/** HTML as text, with a line for each block, and ruby as Anki's furigana. */
export function plainText(html: string): string {
  if (!/[<&]/.test(html)) return html;
  const textOf = (node: AnyNode, depth: number): string => {
    if (isText(node)) return node.data;
    if (!isTag(node) || ['style', 'script', 'rp'].includes(node.name) || depth > 100) return '';
    const inner = node.children.map((child) => textOf(child, depth + 1)).join('');
    if (node.name === 'rt') return `[${inner}]`;
    return isBlock(node.name) ? `\n${inner}\n` : inner;
  };
  return parseDocument(html)
    .children.map((node) => textOf(node, 0))
    .join('');
}

/** The words of a text as written. A run of a script without spaces comes whole. */
export function wordsIn(text: string, { grammar: { elision } }: Language): string[] {
  return (text.match(WORD) ?? []).flatMap((word) => {
    if (/\p{Nd}/u.test(word)) return [];
    const length = elision?.exec(word.toLowerCase().replace(/[’ʼ]/, "'"))?.[0].length;
    return length ? [word.slice(0, length), word.slice(length)] : word;
  });
}

/** Of a cloze, only the deletions count, unless the `whole` field is wanted. */
export function entriesIn(field: string, language: Language, whole = false): Entry[] {
  const html = field.slice(0, LONGEST_FIELD);
  const asked = !hasCloze(html)
    ? html
    : whole
      ? withoutClozeSigns(html)
      : [...clozeNumbers(html)].flatMap((number) => deletedTexts(html, number)).join('\n');
  const text = plainText(asked).replaceAll('\u00a0', ' ');
  if (!text.includes('[')) return entriesOfText(text, language);
  const written = entriesOfText(text.replace(FURIGANA, '$1'), language);
  // A text may write the word in kana. Short readings would be taken for particles.
  const reading = text.replace(
    FURIGANA,
    (_, base: string, kana: string) => base.replace(/[\p{sc=Han}々]+$/u, '') + kana,
  );
  const spoken = entriesOfText(reading, language).filter(
    ({ words: [word = ''], isSentence }) =>
      !isSentence && /^[ぁ-んァ-ンー]{2,}$/.test(word) && PARTICLE.exec(word)?.[0] !== word,
  );
  return [...written, ...spoken];
}

function entriesOfText(text: string, language: Language): Entry[] {
  const { articles, particles } = language.grammar;
  const isMarker = (word = ''): boolean => !!(articles?.has(word) || particles?.has(word));
  const lines = language.fold(text).replace(ASIDE, '').split('\n');
  return lines.flatMap((line) => {
    const isSentence =
      /[.!?。]["”»」]?\s*$/.test(line.replace(LABEL, '')) && lengthOf(wordsIn(line, language)) > 2;
    // After a word, "-e", "¨-er" and the a of "bueno/a" are its endings.
    const parts = (
      isSentence
        ? [line]
        : line
            .replace(/\/(as?|es?|in|ne|le|se|ve)(?![\p{L}' ])/gu, '')
            .split(/[,;/|=:、・]|\s[-–—]\s/)
    )
      .map((part, index) =>
        index > 0 && /^\s*["¨]?[-–~¨]/.test(part) ? [] : wordsIn(part.replace(LABEL, ''), language),
      )
      .filter((words) => words.length > 0);
    // The el of "el/la estudiante" and the der of "Hund, der" are not entries, unless the note is about them.
    const areAllMarkers = parts.flat().every(isMarker);
    return parts.flatMap((all): Entry[] => {
      const start = isSentence || areAllMarkers ? 0 : all.findIndex((word) => !isMarker(word));
      if (start < 0) return [];
      const words = all.slice(start);
      const isNoun = words.length === 1 && all.slice(0, start).some((word) => articles?.has(word));
      return [{ words, isNoun, isSentence: isSentence || lengthOf(words) > MOST_WORDS }];
    });
  });
}

/** In words, with an estimate for scripts without spaces. */
function lengthOf(words: string[]): number {
  return words.reduce(
    (total, word) =>
      total + (IS_UNSPACED.test(word) ? (word.length * MOST_WORDS) / MOST_UNSPACED_CHARACTERS : 1),
    0,
  );
}
