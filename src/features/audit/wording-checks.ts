import { unique } from '@/core/lists';
import { words } from '@/text/html';
import { anyPattern } from '@/text/patterns';
import { readableText } from '@/text/readable';
import type { AuditedNote, Question } from './audited-note';
import type { Finding } from './finding';
import { languageIn } from './languages';
import {
  countWords,
  hasUnspacedScript,
  quoted,
  quotedFront,
  roughText,
  withoutCodeAndMaths,
} from './plain-text';

const MAX_ANSWER_WORDS = 60;
/** A case history is long on purpose. */
const MAX_QUESTION_WORDS = 200;
/** A first paragraph of at most this length is the answer, and the rest explains it. */
const LEAD_WORDS = 20;

/** A shorter answer turns up in a question by chance, or is a word that any sentence needs. */
const MIN_ANSWER_LETTERS = 5;
const MIN_UNSPACED_LETTERS = 4;
/** With fewer words beside the answer, a line is a cognate with its article, or one of several options. */
const MIN_OTHER_WORDS = 3;
/** A longer front is a passage in which the answer is to be found. */
const MAX_PASSAGE_LENGTH = 350;
/** Words that a sentence may well need twice. */
const COMMON = words(
  'would there their which greater higher lower right upper false increase increases increased decrease ' +
    'decreases decreased elevated reduced positive negative normal anterior posterior superior ' +
    'inferior medial lateral proximal distal internal external einen nicht',
);
/** A question that offers its answer among others, or that asks for a translation or a form. */
const OFFERS_ANSWER = anyPattern('iu', [
  /(?<!\p{L})(?:or|vs|versus|oder|ou|o|oppure|или|ili|czy|eller)(?!\p{L})|还是|還是|それとも|どちら|どっち|\p{L} ?\/ ?\p{L}/u,
  /\b(?:following|these|choose|select|pick|odd one)\b|\band\b.*, which\b|\bwhich\b.*:.*,|(?<!\S)\(?[b2][.)] /,
  /\b(?:translat|spell|pronounc|conjugat|plural|tense|participle|how do you say|mean|sentence|named\b)|\b(?:word|noun|verb)\b/,
]);
/** What is quoted is the matter that a question is about. */
const MENTIONED =
  /"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|(?<!\p{L})['‘][^'’]*['’](?!\p{L})/gu;
/** Beside a blank or in a statement, brackets hold a base form or a translation. */
const BRACKETS = /\([^()]*\)|（[^（）]*）/g;
/** A translation or an example often follows on the same line. */
const SENTENCE_END = /\n| [=–—-] |→|; |(?<=[.!?]) (?![( ]|\[\.)|(?<=[。？])/;
const QUESTION = /[?？]|^(?:what|which|who|where)\b/;
const GAP = '[...]';

export function tooLong(note: AuditedNote): Finding | undefined {
  return firstOnCards(note, (question) => {
    const { front, answers, isAsked } = question;
    const asked = isAsked ? answers.reduce((most, one) => Math.max(most, answerLength(one)), 0) : 0;
    if (asked > MAX_ANSWER_WORDS)
      return `The answer to ${quotedFront(question)} has ${asked} words.`;
    const length = front.length > 2 * MAX_QUESTION_WORDS ? countWords(proseOf(front)) : 0;
    return length > MAX_QUESTION_WORDS ? `${quoted(front)} has ${length} words.` : undefined;
  });
}

function answerLength(html: string): number {
  if (html.length <= 2 * MAX_ANSWER_WORDS || countWords(roughText(html)) <= MAX_ANSWER_WORDS)
    return 0;
  const text = proseOf(html.replace(/<hr\b[^<>]*>|<\/p>/gi, '$&<br><br>'));
  const [lead = ''] = text.split('\n\n');
  return countWords(countWords(lead) <= LEAD_WORDS && !lead.endsWith(':') ? lead : text);
}

/** What a reader sees of a field, without code, maths, media and the readings of ruby. */
function proseOf(html: string): string {
  const prose = withoutCodeAndMaths(html).replace(
    /<img\b[^<>]*>|<rt\b[^<]*<\/rt>|\[sound:[^\][]*\]/gi,
    '',
  );
  return /[<&]/.test(prose) ? readableText(prose) : prose;
}

export function answerInQuestion(note: AuditedNote): Finding | undefined {
  return firstOnCards(note, (question) => {
    const { front, answers, isAsked, template, clozeFields } = question;
    // A script may hide a part of the front, or shuffle the options on it.
    if (!isAsked || answers.length === 0 || (template.hasScriptedFront && clozeFields.length === 0))
      return undefined;
    const rough = roughText(front).toLowerCase();
    if (!unique(answers).every((answer) => rough.includes(phraseOf(roughText(answer)))))
      return undefined;
    const sentences = sentencesThatAsk(question);
    return answers.every((answer) => givesAway(sentences, phraseOf(proseOf(answer)), front))
      ? `${quoted(front)} shows its answer, ${quoted(answers.join(', '))}.`
      : undefined;
  });
}

function phraseOf(answer: string): string {
  return answer
    .trim()
    .toLowerCase()
    .replace(/^(?:the|an?) |[.!。]$/g, '');
}

/** Of a cloze, only the sentences with a gap count, without the other clozes: those are asked in their turn. */
function sentencesThatAsk({ front, clozeFields, ord }: Question): string[] {
  const isCloze = clozeFields.length > 0;
  const html = isCloze ? clozeFields.map((field) => field.around(ord, GAP)).join('<br>') : front;
  const text = proseOf(html).toLowerCase();
  if (text.length > MAX_PASSAGE_LENGTH || OFFERS_ANSWER.test(text) || languageIn(text)) return [];
  const isPlainQuestion = text.includes('?') && !/__|\.{3}|…/.test(text);
  const asking = isPlainQuestion ? text : text.replace(BRACKETS, ' ');
  const sentences = asking.replace(MENTIONED, ' ').split(SENTENCE_END);
  return isCloze ? sentences.filter((sentence) => sentence.includes(GAP)) : sentences;
}

function givesAway(sentences: string[], answer: string, front: string): boolean {
  const isUnspaced = hasUnspacedScript(answer);
  const letters = answer.match(/\p{L}/gu)?.length ?? 0;
  if (letters < (isUnspaced ? MIN_UNSPACED_LETTERS : MIN_ANSWER_LETTERS) || COMMON.has(answer))
    return false;
  const beside = sentences.flatMap((sentence) => {
    const at = sentence.indexOf(answer);
    const [before, after] = [sentence.slice(0, at), sentence.slice(at + answer.length)];
    // Also in a name of a program, such as `order.total`.
    const isInWord =
      /[\p{L}\p{M}\d-][._(]?$/u.test(before) || /^[._(]?[\p{L}\p{M}\d-]/u.test(after);
    // The capital of Luxembourg is Luxembourg, and Panama City is that of Panama.
    const isTheSubject =
      (/ (?:of|for|de|von) $/.test(before) && /^(?:\W*$| is \[)/.test(after)) ||
      after.startsWith(' city');
    const isContrast = / not? $/.test(before);
    if (at < 0 || isTheSubject || isContrast || (isInWord && !isUnspaced)) return [];
    // Any other statement shows a word in use, or lists its forms or meanings.
    const defines = /^(?:an? |the )?$/.test(before) && /^ (?:is|are|refers) /.test(after);
    const asks = defines || sentence.includes(GAP) || QUESTION.test(sentence);
    return asks ? countWords(`${before} ${after}`) : [];
  });
  // A sentence card marks the word that it asks about.
  return (
    beside.length > 0 &&
    beside.every((count) => count >= MIN_OTHER_WORDS) &&
    !front.toLowerCase().includes(`>${answer}</`)
  );
}

function firstOnCards(
  { noteId, questions }: AuditedNote,
  problemOn: (question: Question) => string | undefined,
): Finding | undefined {
  for (const question of questions) {
    const problem = problemOn(question);
    if (problem) return { noteIds: [noteId], problem };
  }
  return undefined;
}
