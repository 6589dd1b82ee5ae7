import { listSome } from '@/core/lists';
import { splitBefore } from '../split';
import { splitFrontMatter } from './front-matter';
import { BlockReader, isToggle } from './markdown-blocks';
import { Cards } from './markdown-cards';
import { containsCloze, listItems } from './markdown-clozes';
import { endsInQuestionMark, parsePair } from './markdown-labels';
import { isBlank, joinLines, parseLines, unescapeStart } from './markdown-lines';
import type { Line, Lines } from './markdown-lines';
import { PairReader } from './markdown-pairs';
import { markBoldQuestions, markSides, markUnlabelledQuestions } from './markdown-sides';
import type { ParseOptions, ParsedFile, Row } from './parsed';

/** As in `status:: done`, of Dataview and Logseq. */
const PROPERTY = /^\s*(?:[-*] )?[\p{L}\d_*-]+(?: [\p{L}\d_*-]+)?:: /u;

const isQuestion = ({ heading }: Line): boolean => !!heading && endsInQuestionMark(heading.title);

/** The cards that a file marks as such. If it marks none, its headings with their text. */
export function parseMarkdown(source: string, hints: ParseOptions): ParsedFile {
  const { body, ...settings } = splitFrontMatter(source);
  const lines = parseLines(body);
  markSides(lines);
  markBoldQuestions(lines);
  const unlabelled = markUnlabelledQuestions(lines);
  const startsPair = (line: Line): boolean => line.side === 0 || unlabelled.has(line);
  const sections = splitBefore(lines, startsSection);

  const cards = new Cards();
  const pairs = new PairReader(lines, cards, hints);
  const blocks = new BlockReader(cards, hints, hasTightPairs(lines, sections, hints));
  const plain: Lines[] = [];
  for (const section of sections) {
    // Under a heading that is a question, a table, code or a list is the answer.
    const isMarked = isQuestion(section[0])
      ? section.some(({ kind, text }) => !kind && parsePair(text)) || containsCloze(section)
      : section.some((line) => blocks.marksCard(line)) || listItems(section).some(isToggle);
    if (!isMarked && !section.some(startsPair)) {
      plain.push(section);
      continue;
    }
    const parts = splitBefore(section, (line, above) => startsPair(line) || endsCard(line, above));
    for (const part of parts) blocks.read(startsPair(part[0]) ? pairs.read(part) : part);
  }
  const unread = readHeadings(plain, sections, cards);
  if (!declaresPairs(lines, hints)) markProperties(cards.rows, lines);
  for (const { number } of lines.filter(({ hidesCards }) => hidesCards))
    cards.problems.push({
      line: number,
      reason: 'This code is never closed, so it hides the cards below.',
    });

  if (hints.format !== undefined && hints.format !== 'markdown')
    for (const field of cards.rows.flatMap(({ fields }) => fields))
      field.text = unescapeStart(field.text);

  const answers = lines.some(({ side }) => side === 0) ? cards.unusedLines : [];
  const strayAnswers = answers.filter((number) => lines[number - 1]?.side === 1);
  const comments = lines.filter((line) => line.kind === 'comment' && !isBlank(line));
  const warning = `The file marks its cards, so the headings on these lines made none: ${listSome(unread)}. If they are cards, write them as Q: and A:.`;
  return {
    ...settings,
    rows: cards.rows.sort((a, b) => a.line - b.line),
    problems: cards.problems,
    unusedLines: [...cards.unusedLines, ...comments.map(({ number }) => number)],
    strayAnswers,
    detected: {},
    warnings: unread.length > 0 ? [warning] : [],
    format: 'markdown',
  };

  /** A rule ends a card, unless it stands between its question and its answer. */
  function endsCard({ kind, number }: Line, above: Line[]): boolean {
    if (kind !== 'rule') return false;
    const next = lines.slice(number, number + 3).find((line) => !isBlank(line));
    return next?.side !== 1 || above.some(({ side }) => side === 1);
  }
}

/** A heading begins a section, unless it is a label or a lesser heading inside an answer. */
function startsSection(line: Line, [first]: Lines): boolean {
  if (line.kind !== 'heading' || line.side === 1) return false;
  if (line.side === 0 || isQuestion(line) || !first.heading || !line.heading) return true;
  return !(isQuestion(first) || first.side === 0) || line.heading.level <= first.heading.level;
}

/** Makes cards of headings and their text. Returns the lines of the headings that made none. */
function readHeadings(plain: Lines[], sections: Lines[], cards: Cards): number[] {
  // Where cards are marked, a heading with prose under it is only a title.
  const usesHeadings = cards.rows.length === 0;
  const top = sections.filter(([first]) => first.heading?.level === 1);
  const hasTitle = top.length === 1 && plain.length > 1 + Number(sections[0] !== top[0]);
  const unread: number[] = [];
  for (const section of plain) {
    const [first, ...body] = section;
    const isTitle = hasTitle && section === top[0] && !isQuestion(first);
    const hasText = body.some((line) => !isBlank(line) && line.kind !== 'rule') && joinLines(body);
    const front = isTitle || !hasText ? undefined : first.heading?.title;
    if (front !== undefined && (isQuestion(first) || usesHeadings)) {
      cards.addWithBack(first.number, front, body, isQuestion(first) ? {} : { isUnmarked: true });
    } else {
      cards.markUnused(section);
      if (isQuestion(first))
        cards.problems.push({ line: first.number, reason: 'It has no answer.' });
      if (front !== undefined && section !== top[0]) unread.push(first.number);
    }
  }
  return unread;
}

function declaresPairs(lines: Line[], { separator }: ParseOptions): boolean {
  const hasTag = ({ kind, text }: Line): boolean => !kind && /(^|\s)#flashcards\b/.test(text);
  return separator === '::' || lines.some(hasTag);
}

/** Pairs that all look like a page's properties need not be meant as cards. */
function markProperties(rows: Row[], lines: Line[]): void {
  const textOf = ({ line }: Row): string => lines[line - 1]?.text ?? '';
  const tight = rows.filter((row) => parsePair(textOf(row), true) && !parsePair(textOf(row)));
  if (tight.every((row) => PROPERTY.test(textOf(row))))
    for (const row of tight) row.isUnmarked = true;
}

/** Whether `front::back` is this file's form of card. In other files it is code, such as `std::map`. */
function hasTightPairs(lines: Line[], sections: Lines[], hints: ParseOptions): boolean {
  if (declaresPairs(lines, hints)) return true;
  if (lines.some(({ side }) => side === 0)) return false;

  const prose = lines.filter((line) => !line.kind && !isBlank(line));
  const isPair = ({ kind, text }: Line): boolean => !kind && !!parsePair(text, true);
  const pairs = prose.filter(isPair);
  const mayBeCode = pairs.every(({ text }) => /(^|\s)[a-z_]\w*::[a-z_]\w*\W+\w/.test(text));
  const isHeadingsText = sections.every(
    (section) => section.filter(isPair).length <= (section[0].heading ? 1 : 0),
  );
  return pairs.length * 2 >= prose.length && !(mayBeCode && isHeadingsText);
}
