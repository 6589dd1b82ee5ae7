import { groupBy, unique } from '@/core/lists';
import { filesIn } from '@/text/media-names';
import { haveSameAnswers, looseKey } from '@/text/similarity';
import type { Question } from './audited-note';
import type { Finding } from './finding';
import { quoted, quotedFront, roughText } from './plain-text';
import { SENTENCE_WORDS } from './subjects';

/** Without a question word, only its mark tells a question from a statement. */
const NEEDLESS_MARK = /^((?:wh|how ).*?) ?\?$| ?[.:]$/;
const STYLING = /<(?!\/|br\b|div\b|p\b|img\b)/i;
const ANSWERS_QUOTED = 3;
/** Longer answers are not compared, since that takes time with the square of their length. */
const MAX_ANSWER_LENGTH = 10_000;

/** Finds the cards that have the same front. It keeps no text but one key for each front. */
export class SameFronts {
  private readonly frames = new Map<string, number>();
  private readonly firstWith = new Map<string, number>();
  /** The notes that share a front with another. */
  readonly noteIds = new Set<number>();

  add(question: Question): void {
    const key = this.keyOf(question);
    if (key === undefined) return;
    const first = this.firstWith.get(key);
    if (first === undefined) this.firstWith.set(key, question.noteId);
    else if (first !== question.noteId) this.noteIds.add(first).add(question.noteId);
  }

  groups(questions: Question[]): Question[][] {
    const groups = groupBy(questions, (question) => this.keyOf(question));
    groups.delete(undefined);
    return [...groups.values()].filter(({ length }) => length > 1);
  }

  private keyOf({ frame, given, answers, ord, clozeFields }: Question): string | undefined {
    if (answers.length === 0) return undefined;
    const fields = given.map(comparable).join('\x1f');
    if (!/[^\s\x1f[\].]/.test(fields)) return undefined; // eslint-disable-line no-control-regex
    // A reversed card asks in the other language, even where the word is spelt the same.
    let key = clozeFields.length > 0 ? 'cloze' : String(ord);
    for (const text of frame) {
      const own = text.trim();
      if (own && !this.frames.has(own)) this.frames.set(own, this.frames.size);
      if (own) key += ` ${this.frames.get(own)}`;
    }
    return `${key}\x1f${fields}`;
  }
}

/** Letter case may be the point, as in "Sie" and "sie" or `-d` and `-D`, unless it begins a sentence. */
function comparable(html: string): string {
  const text = roughText(html.replace(/<su[bp]\b/gi, '^$&'))
    .replace(/\s{2,}|\n/g, ' ')
    .trim();
  const isSentence = text.split(' ', SENTENCE_WORDS).length === SENTENCE_WORDS;
  const wording = isSentence
    ? (text.charAt(0).toLowerCase() + text.slice(1)).replace(NEEDLESS_MARK, '$1')
    : text;
  return wording + filesIn(html).join('/');
}

/** For cards with the same front. */
export function conflictsIn(questions: Question[]): Finding[] {
  // One sentence may be asked several times, with another word marked each time.
  const markingOf = ({ given }: Question): string =>
    given.filter((html) => STYLING.test(html)).join();
  const markings = groupBy(questions, markingOf);
  const isMarked = markings.size - Number(markings.has('')) > 1;
  return (isMarked ? [...markings.values()] : [questions]).flatMap((group) => {
    const [first] = group;
    const others = group.filter((other) => first && disagree(first, other));
    if (!first || others.length === 0) return [];
    const shown = [first, ...others.slice(0, ANSWERS_QUOTED - 1)];
    const answers = unique(shown.map(({ answers }) => quoted(answers.join(', '))));
    return {
      noteIds: unique(group.map(({ noteId }) => noteId)),
      problem: `${quotedFront(first)} is answered by ${answers.join(' and by ')}.`,
    };
  });
}

export function disagree(a: Question, b: Question): boolean {
  const answerOf = ({ answers }: Question): string => answers.join(' ').replace(/^the /i, '');
  const [ours, theirs] = [answerOf(a), answerOf(b)];
  if (a.noteId === b.noteId || ours === theirs) return false;
  if (Math.max(ours.length, theirs.length) > MAX_ANSWER_LENGTH) return false;
  const inAnyOrder = (answer: string): string => looseKey(answer).split(' ').sort().join();
  return (
    inAnyOrder(ours) !== inAnyOrder(theirs) &&
    !haveSameAnswers({ question: '', answers: [ours] }, { question: '', answers: [theirs] })
  );
}
