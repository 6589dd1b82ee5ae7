import { hasCloze } from '../cloze';
import { isHeader } from './header';
import type { Cards } from './markdown-cards';
import { endsInQuestionMark, parsePair } from './markdown-labels';
import { escapeStart, isBlank, joinLines, withoutBullet } from './markdown-lines';
import type { Line, Lines } from './markdown-lines';
import { BOLD_LINE } from './markdown-sides';
import type { ParseOptions } from './parsed';

const ANSWER_ON_SAME_LINE = /\s(?:[|/–—-]\s+)?(?:\*\*)?(?:A|Answer|Back)(?:\*\*)?:(?:\*\*)?\s+/g;
const CARD_NUMBER = /^\W*(?:flash ?)?card\s*#?\d+\b/i;
/** As in `2.` or `Chapter 2`. */
const NUMBERED_TITLE = /^\W*(?:\p{L}+ #?\d+\W*|\d+[.)]\W*)$/u;
const TYPE_SIGNATURE = /^\s*[a-z_]\w* :: .*[-=]>/;
/** How an assistant ends its reply. */
const CLOSING_WORDS =
  /^\W*(let me know|would you like|do you want|want me to|if you(?:['’]d| would)? (?:like|want|need)|i hope|hope (?:this|these)|these (?:\w+ )?(?:flash)?cards|feel free|good luck|happy studying|you can (?:now )?(?:copy|import|paste))\b/i;

/** Reads the cards whose sides have labels, and returns the lines that belong to none. */
export class PairReader {
  /** The line above the first card. The titles of the other cards probably look the same. */
  private readonly firstTitle?: { line: Line; isAdjacent: boolean };

  constructor(
    private readonly lines: Line[],
    private readonly cards: Cards,
    private readonly hints: ParseOptions,
  ) {
    const first = lines.findIndex(({ side }) => side === 0);
    const line = lines.slice(0, Math.max(first, 0)).findLast((above) => !isBlank(above));
    if (line && !line.kind) this.firstTitle = { line, isAdjacent: line === lines[first - 1] };
  }

  /** Takes the lines from one question to the next. */
  read([first, ...more]: Lines): Line[] {
    const text = first.side === 0 ? first.label?.rest : first.heading?.title;
    const question = { ...first, text: text ?? withoutBullet(first.text) };
    // Before "Answer:", an "A:" is the first of several choices.
    const speltOut = more.findIndex(({ side, label }) => side === 1 && label?.word === 'answer');
    const answerAt = speltOut >= 0 ? speltOut : more.findIndex(({ side }) => side === 1);
    if (answerAt < 0) return this.readUnanswered(question, more);

    const [labelled, ...after] = more.slice(answerAt) as Lines;
    const rest = after.splice(this.endOfAnswer(after, !labelled.label?.rest));
    const front = joinFront(question.text, more.slice(0, answerAt));
    this.cards.addWithBack(first.number, front, answerLines(labelled, after));
    return rest;
  }

  private readUnanswered(question: Line, more: Line[]): Line[] {
    const { number, text, kind } = question;
    // In `Q: Vitamin A: which deficiency? A: …`, the first `A:` is no label.
    const labels = [...text.matchAll(ANSWER_ON_SAME_LINE)];
    const sameLine =
      labels.find(({ index }) => endsInQuestionMark(text.slice(0, index))) ?? labels[0];
    if (sameLine) {
      const back = text.slice(sameLine.index + sameLine[0].length);
      this.cards.add(number, [text.slice(0, sameLine.index), back].map(escapeStart));
    } else if (hasCloze(text)) {
      return [question, ...more];
    } else if (kind === 'heading' && text && joinLines(more)) {
      const rest = more.splice(this.endOfAnswer(more, true));
      this.cards.addWithBack(number, text, more);
      return rest;
    } else if (text || joinLines(more)) {
      this.cards.problems.push({ line: number, reason: 'This question has no answer.' });
    } else {
      this.cards.markUnused([{ ...question, text: question.label?.word ?? '' }]);
    }
    return more;
  }

  /** An answer ends at the next card, or at that card's title. */
  private endOfAnswer(after: Line[], needsText: boolean): number {
    const minLength = needsText ? after.findIndex((line) => !isBlank(line)) + 1 : 0;
    const next = after.findIndex(
      (line, at) => at >= minLength && this.startsCard(line, after[at - 1]),
    );
    if (next >= 0) {
      // A paragraph that holds the next card belongs to it as a whole.
      const gap = after.slice(0, next).findLastIndex(isBlank);
      return gap >= minLength ? gap : next;
    }
    let end = after.length;
    for (let at = end - 1; at >= minLength; at--) {
      const line = after[at] as Line;
      if (isBlank(line) || line.kind === 'comment') continue;
      if (line.kind || !this.isTitleOrClosing(line, after.slice(at, end).at(-1) as Line)) break;
      end = at;
    }
    return end;
  }

  private startsCard({ kind, text, cells }: Line, above: Line | undefined): boolean {
    if (cells) return above?.kind !== 'table' && isHeader(cells, this.hints);
    return !kind && (hasCloze(text) || (!!parsePair(text) && !TYPE_SIGNATURE.test(text)));
  }

  /** `last` is the last line before the next card, or before the title that was found below `line`. */
  private isTitleOrClosing(line: Line, last: Line): boolean {
    const { text } = line;
    const [above, next] = [this.lines[line.number - 2], this.lines[last.number]];
    if (!next || next.kind === 'rule') return isBlank(above) && CLOSING_WORDS.test(text);
    if (CARD_NUMBER.test(text)) return true;

    const title = this.firstTitle?.line.text ?? '';
    if (/\d/.test(text) && titlePattern(text) === titlePattern(title)) return true;
    if (!isBlank(above) || line.label?.word === 'tags') return false;
    const isAdjacent = line === last && next.side === 0;
    if (BOLD_LINE.test(text) || NUMBERED_TITLE.test(text)) return true;
    return isAdjacent && !!this.firstTitle?.isAdjacent;
  }
}

/** A text without its number, and without the name after a colon. */
function titlePattern(text: string): string {
  return text.trim().replace(/\d+/g, '0').replace(/:.*/, '');
}

function joinFront(first: string, more: Line[]): string {
  const gap = first && isBlank(more[0]) ? '\n\n' : '\n';
  return (first.trimEnd() + gap + joinLines(more)).trim();
}

/** The answer's lines without their label, and without the indentation of a list item around them. */
function answerLines(labelled: Line, after: Line[]): Line[] {
  const indent = /^\s*(?:[-*+]\s+)?/.exec(labelled.text)?.[0].length ?? 0;
  const text = labelled.label?.rest ?? '';
  const beginsList = withoutBullet(after[0]?.text ?? '') !== after[0]?.text.trim() && !!after[0];
  return [
    { number: labelled.number, text: beginsList ? text : escapeStart(text) },
    ...after.map((line) => ({
      ...line,
      text: line.text.slice(Math.min(indent, Math.max(line.text.search(/\S/), 0))),
    })),
  ];
}
