import { listSome } from '@/core/lists';
import { isHeader, type Role, roleOf, rowOf, tagsIn } from './columns';
import {
  ANSWER,
  asInline,
  CLOZE,
  isOneLineCard,
  type Line,
  linesOf,
  QUESTION,
  sidesOf,
  SPELT_ANSWER,
  splitFrontMatter,
  TAGS,
  withoutLabel,
} from './markdown-lines';
import type { Hints, Parsed, Row } from './parsed';

const BULLET = /^\s*(?:[-*+]|\d+[.)])\s+/;
const LISTED_LINES = 20;

/** Question and answer pairs, tables, cloze lines, `front :: back` lines, and else headings with their text. */
export function parseMarkdown(source: string, hints: Hints): Parsed {
  const { body: cards, deck, tags } = splitFrontMatter(source);
  // Text from a web page has no-break spaces, which would hide the signs that begin a line.
  const lines = linesOf(
    cards.replace(/^[^\p{L}\n]+/gmu, (signs) => signs.replaceAll('\u00a0', ' ')),
  );

  const reader = new Reader(hints);
  const sections = splitBefore(
    lines,
    ({ kind, text }) => kind === 'heading' && !QUESTION.test(text) && !ANSWER.test(text),
  );
  const plain = sections.filter((section) => !reader.readCards(section));
  // Where cards are marked, a heading with prose under it is only a title.
  const usesHeadings = reader.rows.length === 0;
  const top = sections.filter(([first]) => first?.kind === 'heading' && /^# /.test(first.text));
  const unread: number[] = [];
  for (const section of plain) {
    const [heading, ...body] = section as [Line, ...Line[]];
    const isTitle =
      top.length === 1 && section === top[0] && plain.length > 1 + Number(sections[0] !== section);
    const asks = /[?？]\W*$/.test(heading.text);
    const couldBeCard = heading.kind === 'heading' && (asks || !isTitle) && textOf(body) !== '';
    if (couldBeCard && (asks || usesHeadings)) {
      reader.readHeading(heading, body);
    } else {
      reader.pass(section);
      if (couldBeCard && section !== top[0]) unread.push(heading.number);
    }
  }

  const { rows, problems, passed } = reader;
  return {
    rows: rows.sort((a, b) => a.line - b.line),
    problems,
    detected:
      passed.length > 0
        ? { linesWithNoCard: passed.sort((a, b) => a - b).slice(0, LISTED_LINES) }
        : {},
    warning:
      unread.length > 0
        ? `The file marks its cards, so the headings on these lines made none: ${listSome(unread)}. If they are cards, write them as Q: and A:.`
        : undefined,
    deck,
    tags,
    format: 'markdown',
  };
}

class Reader {
  readonly rows: Row[] = [];
  readonly problems: Parsed['problems'] = [];
  readonly passed: number[] = [];

  constructor(private readonly hints: Hints) {}

  /** Whether the section has cards that are marked as such. */
  readCards(section: Line[]): boolean {
    const isQuestion = ({ kind, text }: Line): boolean =>
      kind !== 'code' && kind !== 'table' && QUESTION.test(text);
    const asks = section[0]?.kind === 'heading' && /[?？]\W*$/.test(section[0].text);
    const isMarked = (line: Line): boolean =>
      isQuestion(line) || isOneLineCard(line) || (line.kind === 'table' && !asks);
    if (!section.some(isMarked)) return false;

    for (const part of splitBefore(section, (line) => isQuestion(line) || line.kind === 'rule')) {
      const rest = isQuestion(part[0] as Line) ? this.readPair(part) : part;
      for (const run of splitBefore(
        rest,
        (line, last) => (line.kind === 'table') !== (last.kind === 'table'),
      )) {
        if (run[0]?.kind === 'table') this.readTable(run);
        else for (const line of run) this.readLine(line);
      }
    }
    return true;
  }

  readHeading({ number, text }: Line, body: Line[]): void {
    const front = text.replace(/^\s*#+\s*|\s+#+\s*$/g, '');
    this.add(
      number,
      front,
      body.filter(({ kind }) => kind !== 'rule'),
    );
  }

  pass(lines: Line[]): void {
    for (const { number, kind, text } of lines) {
      if (text.trim() && kind !== 'heading' && kind !== 'rule') this.passed.push(number);
    }
  }

  /** An answer runs on to the next card. It gives the lines after it. */
  private readPair(lines: Line[]): Line[] {
    const line = lines[0]?.number ?? 0;
    const find = (label: RegExp): number =>
      lines.findIndex(({ kind, text }) => kind !== 'code' && label.test(text));
    // Before "Answer:", an "A:" is the first of several choices.
    const answerAt = Math.max(find(ANSWER), find(SPELT_ANSWER));
    if (answerAt < 0) {
      this.problems.push({ line, reason: 'This question has no answer.' });
      return lines.slice(1);
    }
    const startsCard = (next: Line, at: number): boolean =>
      at > answerAt + 1 &&
      (isOneLineCard(next) ||
        (!!next.cells && lines[at - 1]?.kind !== 'table' && isHeader(next.cells, this.hints)));
    const end = lines.findIndex(startsCard) + 1 || lines.length + 1;
    const [first, ...more] = lines.slice(answerAt, end - 1) as [Line, ...Line[]];
    const text = withoutLabel(first.text, ANSWER);
    const answer = [{ ...first, text: BULLET.test(more[0]?.text ?? '') ? text : asInline(text) }];
    this.add(line, withoutLabel(textOf(lines.slice(0, answerAt)), QUESTION), answer.concat(more));
    return lines.slice(end - 1);
  }

  private readTable(lines: Line[]): void {
    const [{ cells: names = [] }, ...body] = lines.filter(({ cells }) => cells) as [
      Line,
      ...Line[],
    ];
    const named = this.hints.columns ?? (isHeader(names, this.hints) ? names : []);
    const roles = named.map((name) => roleOf(name, this.hints));
    for (const { number, cells = [] } of body) {
      const used = cells.findLastIndex(Boolean) + 1;
      if (used > names.length)
        this.problems.push({
          line: number,
          reason: 'It has more cells than the header. Write \\| for a bar.',
        });
      else if (used > 0) this.addCells(number, cells, roles);
    }
  }

  private readLine(line: Line): void {
    const text = line.text.replace(BULLET, '').trim();
    if (!isOneLineCard(line)) this.pass([line]);
    else this.addCells(line.number, (!CLOZE.test(text) && sidesOf(text)) || [text]);
  }

  private addCells(line: number, cells: string[], roles: Role[] = []): void {
    const row = rowOf(line, cells, roles);
    for (const field of row.fields) field.text = asInline(field.text);
    this.rows.push(row);
  }

  private add(line: number, front: string, back: Line[]): void {
    const isTags = ({ kind, text }: Line): boolean => kind !== 'code' && TAGS.test(text);
    const tags = back
      .filter(isTags)
      .flatMap(({ text }) => tagsIn(text.replace(TAGS, '').replace(/#|\*+$/g, '')));
    const fields = [asInline(front.trim()), textOf(back.filter((one) => !isTags(one)))].map(
      (text) => ({
        text,
      }),
    );
    this.rows.push({ line, fields, tags });
  }
}

function splitBefore(lines: Line[], starts: (line: Line, last: Line) => boolean): Line[][] {
  const parts: Line[][] = [];
  for (const line of lines) {
    const last = parts.at(-1);
    if (!last || starts(line, last.at(-1) as Line)) parts.push([line]);
    else last.push(line);
  }
  return parts;
}

function textOf(lines: Line[]): string {
  return lines
    .map(({ kind, text }) => (kind === 'code' ? text : text.trimEnd()))
    .join('\n')
    .trim();
}
