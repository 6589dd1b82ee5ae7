/**
 * Tells a reworded card from a different one. A rewording adds, drops, reorders or corrects words. A different
 * card exchanges what is asked about. In doubt the cards are different: lost progress shows, and false progress does not.
 */
import { groupBy } from '@/core/lists';
import { memoize } from '@/core/memoize';
import { englishStem, FILLER, IS_UNSPACED } from '@/features/matching/terms';
import { clozeNumbers, deletedTexts, withoutDeletion } from '@/text/cloze';
import { words } from '@/text/html';
import { readableText } from '@/text/readable';
import { isNear, NEGATION } from '@/text/similarity';

const MAX_LENGTH = 2000;
const MAX_CLOZES = 20;
/** An answer with this many key words belongs to one question only. */
const TELLING_ANSWER = 4;

const TOKEN = /[\p{L}\p{M}\p{N}]+|[\p{Sm}%*^#]|(?<=\d ?)[-/](?= ?\d)/gu;
const ASKS_FOR = words(
  'who when where why how wer wen wem wann wo warum wie quien cuando donde como qui quand pourquoi',
);
const PHRASING = words(
  'name named called known define describe explain list give state tell me please can you we our main ' +
    'el la los las un una de del es son se en y que cual cuales le les une des du est sont et quel quelle ' +
    'der die das den dem ein eine ist sind wird wurde von und welche welcher welches welchem ' +
    'il di che qual o os da',
);
/** The passive turns "bildet" into "gebildet". */
const GERMAN_PARTICIPLE = /^ge(?=\p{L}{4,}t$)/u;
const YES_OR_NO = words('yes no true false');
const OTHER_NEGATIONS = words('t except nicht kein keine pas nunca nao');
const SYNONYMS = new Map(
  [
    'make made produce generate create',
    'function role purpose job funktion aufgabe funcion',
    'write wrote written author schrieb escribio autor',
    'largest biggest',
    'begin began start',
    'end finish',
    'mean definition',
    'happen occur',
    'located found',
  ].flatMap((group) => group.split(' ').map((word) => [englishStem(word), group] as const)),
);

/** A word that carries meaning. */
interface KeyWord {
  text: string;
  stem: string;
  /** A name, a number or a label, which no other word can stand for. */
  isName: boolean;
  /** It stands right after another key word, as a verb does after its subject. */
  followsKeyWord: boolean;
}

interface Side {
  /** All its words, in lower case. */
  tokens: string[];
  keyWords: KeyWord[];
}

/** What one card of a note asks. */
export interface Prompt {
  question: Side;
  answer: Side;
}

interface Difference {
  shared: number;
  removed: KeyWord[];
  added: KeyWord[];
  /** From 0 to 1. */
  overlap: number;
  isExchange: boolean;
  /** A negation came or went, or one name took the place of another. */
  isContrast: boolean;
}

/** One prompt for a note, or one for each of its cloze numbers. */
export function promptsOf([first = '', ...rest]: string[]): Prompt[] {
  const numbers = [...clozeNumbers(first)].slice(0, MAX_CLOZES);
  if (numbers.length === 0) return [{ question: sideOf(first), answer: sideOf(rest.join('<br>')) }];
  return numbers.map((number) => ({
    question: sideOf(withoutDeletion(first, number)),
    answer: sideOf(deletedTexts(first, number).join(' ')),
  }));
}

/**
 * 0 for different cards, and otherwise more the closer they are. `isQuestionEnough` lets the same question have any
 * answer. That is not so across files, where "Treatment?" asks about something else.
 */
export function likeness(old: Prompt, now: Prompt, isQuestionEnough: boolean): number {
  const question = differenceOf(old.question, now.question);
  const answer = differenceOf(old.answer, now.answer);
  const score = 1 + question.overlap + answer.overlap;
  const isSameAnswer = saysTheSame(old.answer, now.answer);
  const isSameQuestion = isEqual(old.question.tokens, now.question.tokens);
  if (isSameQuestion && isSameAnswer) return score + 1;
  const hasSameKeyWords = asksTheSame(old.question, now.question);
  if (isQuestionEnough && (isSameQuestion || hasSameKeyWords) && question.shared > 0) return score;
  if (question.isContrast || question.shared === 0) return 0;

  const isAnswerKept = isSameAnswer || (answer.shared > 0 && !answer.isContrast);
  if (!isAnswerKept || (answer.isExchange && answer.overlap < 0.5)) return 0;
  // Another ending, or a word more, makes another term of a short one.
  const isTerm = [old, now].some(({ question: { tokens } }) => tokens.length < 3);
  const isDoubtful = isTerm || (question.shared < 2 && answer.isExchange);
  if (isDoubtful && !isSameAnswer && !isSameQuestion && !hasSameKeyWords) return 0;
  if (question.overlap === 1) return score;
  if (answer.isExchange && answer.overlap < 0.7) return 0;
  if (!question.isExchange) return isSameAnswer && isYesOrNo(old.answer) ? 0 : score;
  return isParaphrase(old, now, question, answer) ? score : 0;
}

/** For a question in which some words took the place of others. */
function isParaphrase(old: Prompt, now: Prompt, question: Difference, answer: Difference): boolean {
  const { removed, added, shared } = question;
  const endsIn = ({ keyWords }: Side, changed: KeyWord[]): boolean =>
    keyWords.at(-1) === changed.at(-1);
  const isOtherSubject = endsIn(old.question, removed) && endsIn(now.question, added);
  if (isOtherSubject || isYesOrNo(old.answer)) return false;
  if (removed.length === 1 && added.length === 1 && !removed[0]?.followsKeyWord) return false;
  if (answer.shared >= TELLING_ANSWER && answer.overlap >= 0.8) return true;
  return (
    shared >= 2 &&
    !answer.isExchange &&
    removed.length === 1 &&
    removed.every(({ followsKeyWord, isName }) => followsKeyWord && !isName)
  );
}

/** Whether only the phrasing differs, as in "Capital of Spain" and "What is the capital of Spain?". */
function asksTheSame(a: Side, b: Side): boolean {
  const essence = ({ tokens, keyWords }: Side): string[] => [
    ...tokens.map(withoutAccents).filter((token) => ASKS_FOR.has(token)),
    ...keyWords.map(({ text }) => text),
  ];
  // The last word is no phrasing in "to look at" and "to look for".
  const hasSameEnd = a.tokens.at(-1) === b.tokens.at(-1);
  return a.keyWords.length > 1 && hasSameEnd && isEqual(essence(a), essence(b));
}

function saysTheSame(a: Side, b: Side): boolean {
  const keyTexts = ({ keyWords }: Side): string[] => keyWords.map(({ text }) => text);
  return (
    isEqual(a.tokens, b.tokens) || (a.keyWords.length > 0 && isEqual(keyTexts(a), keyTexts(b)))
  );
}

function isYesOrNo({ tokens }: Side): boolean {
  return YES_OR_NO.has(tokens[0] ?? '');
}

function isEqual(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((text, at) => text === b[at]);
}

function differenceOf(old: Side, now: Side): Difference {
  const [removed, added] = [wordsNotIn(old, now), wordsNotIn(now, old)];
  const total = old.keyWords.length + now.keyWords.length;
  const isNegation = ({ text }: KeyWord): boolean =>
    NEGATION.test(text) || OTHER_NEGATIONS.has(text);
  const hasName = (changed: KeyWord[]): boolean => changed.some(({ isName }) => isName);
  return {
    removed,
    added,
    shared: Math.min(old.keyWords.length - removed.length, now.keyWords.length - added.length),
    overlap: total === 0 ? 0 : 1 - (removed.length + added.length) / total,
    isExchange: removed.length > 0 && added.length > 0,
    isContrast: [...removed, ...added].some(isNegation) || (hasName(removed) && hasName(added)),
  };
}

function wordsNotIn(side: Side, other: Side): KeyWord[] {
  const byStem = groupBy(other.keyWords, ({ stem }) => stem);
  const isTypoOf = (a: string, b: string): boolean => a !== b && a[0] === b[0] && isNear(a, b);
  return side.keyWords.filter(({ text, stem }) => {
    // A number counts each time, so that "1 of 1" is not part of "1 of 3".
    const isThere = /^\d/.test(stem) ? byStem.get(stem)?.pop() : byStem.has(stem);
    return !isThere && !other.keyWords.some((word) => isTypoOf(text, word.text));
  });
}

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

const withoutAccents = memoize((word) =>
  word
    .toLowerCase()
    .replaceAll('ß', 'ss')
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, ''),
);

function sideOf(html: string): Side {
  const text = (/[<&]/.test(html) ? readableText(html) : html).slice(0, MAX_LENGTH);
  const typed = (text.normalize('NFKC').match(TOKEN) ?? []).flatMap((run) =>
    IS_UNSPACED.test(run) ? Array.from(segmenter.segment(run), ({ segment }) => segment) : run,
  );
  const keyWords: KeyWord[] = [];
  let followsKeyWord = false;
  typed.forEach((word, at) => {
    const text = withoutAccents(word);
    const isName = /^\P{L}/u.test(word) || (at > 0 && /^\p{Lu}/u.test(word));
    // The A of "vitamin A" is no article.
    const isLabel = isName && word.length === 1 && followsKeyWord;
    const isKeyWord = isLabel || ![FILLER, PHRASING, ASKS_FOR].some((set) => set.has(text));
    const root = englishStem(isName ? text : text.replace(GERMAN_PARTICIPLE, ''));
    const stem = SYNONYMS.get(root) ?? root;
    if (isKeyWord) keyWords.push({ text, stem, isName, followsKeyWord });
    followsKeyWord = isKeyWord;
  });
  return { tokens: typed.map((word) => word.toLowerCase()), keyWords };
}
