import { hasCloze } from '../cloze';
import { sideOf } from './column-names';
import { isHeader } from './header';
import type { Cards } from './markdown-cards';
import { endsInQuestionMark, isCardLine, pairOf, usualSideOf } from './markdown-labels';
import { asInline, isBlank, type Line, textOf, withoutBullet } from './markdown-lines';
import type { Hints } from './parsed';

const ANSWER_ON_SAME_LINE = /\s(?:[|/–—-]\s+)?(?:\*\*)?(?:A|Answer|Back)(?:\*\*)?:(?:\*\*)?\s+/g;
const CARD_NUMBER = /^\W*(?:flash ?)?card\s*#?\d+\b/i;
/** As in `2.` or `Chapter 2`. */
const NUMBERED_TITLE = /^\W*(?:\p{L}+ #?\d+\W*|\d+[.)]\W*)$/u;
const TYPE_SIGNATURE = /^\s*[a-z_]\w* :: .*[-=]>/;
const BOLD_LINE = /^\s*(\*\*|__)(?:(?!\1).)+\1:?\s*$/;
/** How an assistant ends its reply. */
const CLOSING_WORDS =
  /^\W*(let me know|would you like|do you want|want me to|if you(?:['’]d| would)? (?:like|want|need)|i hope|hope (?:this|these)|these (?:\w+ )?(?:flash)?cards|feel free|good luck|happy studying|you can (?:now )?(?:copy|import|paste))\b/i;

/**
 * Gives each label its side. `Q:` and `A:` and their long forms always count. Other words, such as
 * `Frage:` or `Term:`, and labels with no colon, such as `# Front`, count if the file has both sides.
 */
export function markSides(lines: Line[]): void {
  const labelled = lines.flatMap((line) => (line.label ? [{ line, label: line.label }] : []));
  const isUsual = ({ label }: (typeof labelled)[number]): boolean =>
    usualSideOf(label) !== undefined;
  const usual = labelled.filter((one) => one.label.hasColon && isUsual(one));
  for (const { line, label } of usual) line.side = usualSideOf(label);
  if (usual.some(({ line }) => line.side === 0)) {
    const answers = labelled.filter(({ label }) => sideOf(label.word) === 1 && label.word !== 'a');
    if (!usual.some(({ line }) => line.side === 1))
      for (const { line, label } of answers)
        if (label.word === answers[0]?.label.word) line.side = 1;
    return;
  }

  const others = labelled.filter(
    ({ line, label }) => label.hasColon || (label.word.length > 1 && /^\s*[#*_]/.test(line.text)),
  );
  const first = others.findIndex(({ label }) => sideOf(label.word) === 0);
  const back = others.slice(first + 1).find(({ label }) => sideOf(label.word) === 1);
  if (first < 0 || !back) return;
  for (const { line, label } of others) {
    if (label.word === others[first]?.label.word) line.side = 0;
    if (label.word === back.label.word) line.side = 1;
  }
}

/** Reads the cards whose sides have labels, and gives back the runs of lines that are in none. */
export class PairReader {
  /** The text right above the first card. What stands above the others is likely to look the same. */
  private readonly firstTitle?: { line: Line; touches: boolean };

  constructor(
    private readonly lines: Line[],
    private readonly cards: Cards,
    private readonly hints: Hints,
  ) {
    const first = lines.findIndex(({ side }) => side === 0);
    const line = lines.slice(0, Math.max(first, 0)).findLast((above) => !isBlank(above));
    if (line && !line.kind) this.firstTitle = { line, touches: line === lines[first - 1] };
  }

  /** `part` begins with a question's label, and ends before the next one. */
  read(part: Line[]): Line[] {
    const [first, ...more] = part as [Line, ...Line[]];
    const question = { ...first, text: first.label?.rest ?? withoutBullet(first.text) };
    if (first.side !== 0) question.text = first.heading?.title ?? withoutBullet(first.text);
    // Before "Answer:", an "A:" is the first of several choices.
    const spelt = more.findIndex(({ side, label }) => side === 1 && label?.word === 'answer');
    const answerAt = spelt >= 0 ? spelt : more.findIndex(({ side }) => side === 1);
    if (answerAt < 0) return this.readUnanswered(question, more);

    const [labelled, ...after] = more.slice(answerAt) as [Line, ...Line[]];
    const rest = after.splice(this.endOfAnswer(after, !labelled.label?.rest));
    const front = joined(question.text, more.slice(0, answerAt));
    this.cards.addWithBack(first.number, front, answerOf(labelled, after));
    return rest;
  }

  private readUnanswered(question: Line, more: Line[]): Line[] {
    const { number, text, kind } = question;
    // In `Q: Vitamin A: which deficiency? A: …`, the first `A:` is no label.
    const labels = [...text.matchAll(ANSWER_ON_SAME_LINE)];
    const sameLine =
      labels.find(({ index }) => endsInQuestionMark(text.slice(0, index))) ?? labels[0];
    if (sameLine) {
      const sides = [
        text.slice(0, sameLine.index),
        text.slice(sameLine.index + sameLine[0].length),
      ];
      this.cards.add(number, sides.map(asInline));
    } else if (hasCloze(text)) {
      return [question, ...more];
    } else if (kind === 'heading' && text && textOf(more)) {
      const rest = more.splice(this.endOfAnswer(more, true));
      this.cards.addWithBack(number, text, more);
      return rest;
    } else if (text || textOf(more)) {
      this.cards.problems.push({ line: number, reason: 'This question has no answer.' });
    } else {
      this.cards.pass([{ ...question, text: question.label?.word ?? '' }]);
    }
    return more;
  }

  /** An answer runs on to the next card, or to that card's title. */
  private endOfAnswer(after: Line[], needsText: boolean): number {
    const least = needsText ? after.findIndex((line) => !isBlank(line)) + 1 : 0;
    const next = after.findIndex((line, at) => at >= least && this.startsCard(line, after[at - 1]));
    if (next >= 0) {
      // A paragraph that holds the next card belongs to it as a whole.
      const gap = after.slice(0, next).findLastIndex(isBlank);
      return gap >= least ? gap : next;
    }
    let end = after.length;
    for (let at = end - 1; at >= least; at--) {
      const line = after[at] as Line;
      if (isBlank(line) || line.kind === 'comment') continue;
      if (line.kind || !this.isTitleOrClosing(line, after.slice(at, end).at(-1) as Line)) break;
      end = at;
    }
    return end;
  }

  private startsCard({ kind, text, cells }: Line, above: Line | undefined): boolean {
    if (cells) return above?.kind !== 'table' && isHeader(cells, this.hints);
    return !kind && (hasCloze(text) || (!!pairOf(text) && !TYPE_SIGNATURE.test(text)));
  }

  /** `last` is the last line before the next card, or before the title that was found below `line`. */
  private isTitleOrClosing(line: Line, last: Line): boolean {
    const { text } = line;
    const [above, next] = [this.lines[line.number - 2], this.lines[last.number]];
    if (!next || next.kind === 'rule') return isBlank(above) && CLOSING_WORDS.test(text);
    if (CARD_NUMBER.test(text)) return true;

    const title = this.firstTitle?.line.text ?? '';
    if (/\d/.test(text) && shapeOf(text) === shapeOf(title)) return true;
    if (!isBlank(above) || line.label?.word === 'tags') return false;
    const touches = line === last && next.side === 0;
    if (BOLD_LINE.test(text) || NUMBERED_TITLE.test(text)) return true;
    return touches && !!this.firstTitle?.touches;
  }
}

/** Marks the question above an answer's label, where it has none itself. */
export function markUnlabelledQuestions(lines: Line[]): Set<Line> {
  const questions = new Set<Line>();
  if (lines.some(({ side }) => side === 0)) return questions;
  lines.forEach(({ side, label }, at) => {
    if (side !== 1 || !label?.hasColon) return;
    const above = lines.slice(Math.max(at - 12, 0), at);
    const since = above.slice(above.findLastIndex((line) => line.side === 1) + 1);
    const question = since.findLast(
      ({ kind, text }) => kind !== 'code' && endsInQuestionMark(text),
    );
    if (question) questions.add(question);
  });
  return questions;
}

/** In a file that marks its cards in no other way, a question in bold is a heading of the least rank. */
export function markBoldQuestions(lines: Line[]): void {
  const marksCard = ({ side, heading, text }: Line): boolean =>
    side !== undefined || endsInQuestionMark(heading?.title ?? '') || isCardLine(text);
  if (lines.some(marksCard)) return;
  for (const line of lines) {
    if (line.kind || !BOLD_LINE.test(line.text) || !endsInQuestionMark(line.text)) continue;
    line.kind = 'heading';
    line.heading = { level: 7, title: line.text.trim().slice(2, -2) };
  }
}

/** A text without its number, and without the name after a colon. */
function shapeOf(text: string): string {
  return text.trim().replace(/\d+/g, '0').replace(/:.*/, '');
}

function joined(first: string, more: Line[]): string {
  const gap = first && isBlank(more[0]) ? '\n\n' : '\n';
  return (first + gap + textOf(more)).trim();
}

/** The answer's lines without their label, and without the indentation of a list item around them. */
function answerOf(labelled: Line, after: Line[]): Line[] {
  const indent = /^\s*(?:[-*+]\s+)?/.exec(labelled.text)?.[0].length ?? 0;
  const text = labelled.label?.rest ?? '';
  const beginsList = withoutBullet(after[0]?.text ?? '') !== after[0]?.text.trim() && !!after[0];
  return [
    { number: labelled.number, text: beginsList ? text : asInline(text) },
    ...after.map((line) => ({
      ...line,
      text: line.text.slice(Math.min(indent, Math.max(line.text.search(/\S/), 0))),
    })),
  ];
}
