import { listSome } from '@/core/lists';
import { splitFrontMatter } from './front-matter';
import { BlockReader, isToggle } from './markdown-blocks';
import { Cards } from './markdown-cards';
import { holdsCloze, itemsOf } from './markdown-clozes';
import { endsInQuestionMark, pairOf } from './markdown-labels';
import { asTyped, isBlank, type Line, linesOf, splitBefore, textOf } from './markdown-lines';
import {
  markBoldQuestions,
  markSides,
  markUnlabelledQuestions,
  PairReader,
} from './markdown-pairs';
import type { Hints, Parsed } from './parsed';

/** A heading, if it has one, and the lines under it. */
type Section = [Line, ...Line[]];

const asks = ({ heading }: Line): boolean => !!heading && endsInQuestionMark(heading.title);

/** The cards that a file marks as such. If it marks none, its headings with their text. */
export function parseMarkdown(source: string, hints: Hints): Parsed {
  const { body, ...settings } = splitFrontMatter(source);
  const lines = linesOf(body);
  markSides(lines);
  markBoldQuestions(lines);
  const unlabelled = markUnlabelledQuestions(lines);
  const isQuestion = (line: Line): boolean => line.side === 0 || unlabelled.has(line);
  const sections = splitBefore(lines, startsSection) as Section[];

  const cards = new Cards();
  const pairs = new PairReader(lines, cards, hints);
  const blocks = new BlockReader(cards, hints, hasTightPairs(lines, sections, hints));
  const plain: Section[] = [];
  for (const section of sections) {
    // Under a heading that asks, a table, code or a list is the answer.
    const isMarked = asks(section[0])
      ? section.some(({ kind, text }) => !kind && pairOf(text)) || holdsCloze(section)
      : section.some((line) => blocks.marksCard(line)) || itemsOf(section).some(isToggle);
    if (!isMarked && !section.some(isQuestion)) {
      plain.push(section);
      continue;
    }
    for (const part of splitBefore(section, (line, above) => isQuestion(line) || ends(line, above)))
      blocks.read(isQuestion(part[0] as Line) ? pairs.read(part) : part);
  }
  const unread = readHeadings(plain, sections, cards);

  if (hints.format !== undefined && hints.format !== 'markdown')
    for (const field of cards.rows.flatMap(({ fields }) => fields))
      field.text = asTyped(field.text);

  const comments = lines.filter((line) => line.kind === 'comment' && !isBlank(line));
  const warning = `The file marks its cards, so the headings on these lines made none: ${listSome(unread)}. If they are cards, write them as Q: and A:.`;
  return {
    ...settings,
    rows: cards.rows.sort((a, b) => a.line - b.line),
    problems: cards.problems,
    unusedLines: [...cards.unusedLines, ...comments.map(({ number }) => number)],
    detected: {},
    warnings: unread.length > 0 ? [warning] : [],
    format: 'markdown',
  };

  /** A rule ends a card, unless it stands between its question and its answer. */
  function ends({ kind, number }: Line, above: Line[]): boolean {
    if (kind !== 'rule') return false;
    const next = lines.slice(number, number + 3).find((line) => !isBlank(line));
    return next?.side !== 1 || above.some(({ side }) => side === 1);
  }
}

/** A heading begins a section, unless it is a label or a lesser heading inside an answer. */
function startsSection(line: Line, section: Line[]): boolean {
  const [first] = section as Section;
  if (line.kind !== 'heading' || line.side === 1) return false;
  if (line.side === 0 || asks(line) || !first.heading || !line.heading) return true;
  return !(asks(first) || first.side === 0) || line.heading.level <= first.heading.level;
}

/** Makes cards of headings and their text. It gives the lines of the headings that it passed over. */
function readHeadings(plain: Section[], sections: Section[], cards: Cards): number[] {
  // Where cards are marked, a heading with prose under it is only a title.
  const usesHeadings = cards.rows.length === 0;
  const top = sections.filter(([first]) => first.heading?.level === 1);
  const hasTitle = top.length === 1 && plain.length > 1 + Number(sections[0] !== top[0]);
  const unread: number[] = [];
  for (const section of plain) {
    const [first, ...body] = section;
    const isTitle = hasTitle && section === top[0] && !asks(first);
    const hasText = body.some((line) => !isBlank(line) && line.kind !== 'rule') && textOf(body);
    const front = isTitle || !hasText ? undefined : first.heading?.title;
    if (front !== undefined && (asks(first) || usesHeadings)) {
      cards.addWithBack(first.number, front, body);
    } else {
      cards.pass(section);
      if (asks(first)) cards.problems.push({ line: first.number, reason: 'It has no answer.' });
      if (front !== undefined && section !== top[0]) unread.push(first.number);
    }
  }
  return unread;
}

/** Whether `front::back` is this file's form of card. In other files it is code, such as `std::map`. */
function hasTightPairs(lines: Line[], sections: Section[], hints: Hints): boolean {
  const prose = lines.filter((line) => !line.kind && !isBlank(line));
  if (hints.separator === '::' || prose.some(({ text }) => /(^|\s)#flashcards\b/.test(text)))
    return true;
  if (lines.some(({ side }) => side === 0)) return false;

  const isPair = ({ kind, text }: Line): boolean => !kind && !!pairOf(text, { tight: true });
  const pairs = prose.filter(isPair);
  const mayBeCode = pairs.every(({ text }) => /(^|\s)[a-z_]\w*::[a-z_]\w*\W+\w/.test(text));
  const isHeadingsText = sections.every(
    (section) => section.filter(isPair).length <= (section[0].heading ? 1 : 0),
  );
  return pairs.length * 2 >= prose.length && !(mayBeCode && isHeadingsText);
}
