import { clozeNumbers, clozeParts, hasCloze, hasUnclosedDeletion } from '../cloze';
import { splitBefore } from '../split';
import type { Cards } from './markdown-cards';
import { endsInQuestionMark } from './markdown-labels';
import { cardText, escapeStart, isBlank, joinLines, withoutBullet } from './markdown-lines';
import type { Line, Lines } from './markdown-lines';

/** "Here are your cards:" introduces cards, and is not the start of one. */
const ABOUT_CARDS = /\b((flash)?cards?|clozes?|deletions?|anki)\b/i;
const SENTENCE_END = /[.!?。！？]["”*_)]*$/;
const SENTENCE_WORDS = 4;

export const containsCloze = (lines: Line[]): boolean =>
  lines.some(({ kind, text }) => kind !== 'comment' && hasCloze(text));

/** Whether a block needs the line above it to make sense: `The bones are:`, and then a list of them. */
export function needsLeadIn(lead: Line, block: Lines): boolean {
  if (!containsCloze([lead, ...block]) || (!hasCloze(lead.text) && ABOUT_CARDS.test(lead.text)))
    return false;
  const introduces = /[:：][*_]*\s*$/.test(lead.text) || endsInQuestionMark(lead.text);
  if (block[0].block?.type !== 'list') return !lead.heading && introduces && !hasCloze(lead.text);
  if (hasCloze(lead.text)) return introduces;

  const items = listItems(block).map((item) => withoutBullet(joinLines(item)));
  const isOneNumbering = !restartsNumbering(items) && items.length > 1;
  if (lead.heading) return items.every((item) => wordsOutside(item) === 0) || introduces;
  if (!introduces && block[0].number > lead.number + 1) return !items.some(isSentence);
  return isOneNumbering || !items.every(isSentence);
}

/** A list or a paragraph with clozes: one note if it reads as one, and else a note for each item or line. */
export function readClozes(block: Lines, cards: Cards, readOther: (lines: Lines) => void): void {
  const isList = block[0].block?.type === 'list';
  const parts = isList ? listItems(block) : splitBefore(block, startsSentence);
  const texts = parts.map((part) => withoutBullet(joinLines(part)));
  const isOne = isList ? texts.every((text) => wordsOutside(text) === 0) : !texts.every(hasCloze);
  const isWhole = parts.length > 1 && isOne && !restartsNumbering(texts);
  if (isWhole || block[0].kind === 'code') return addCloze(block, cards);

  for (const part of parts) {
    const [first, ...more] = part;
    if (containsCloze(part)) addCloze([{ ...first, text: cardText(first) }, ...more], cards);
    else readOther(part);
  }
}

/** The lines from `Extra:` on are the note's second field. */
export function addCloze([first, ...more]: Lines, cards: Cards): void {
  const isLabelled =
    first.label?.hasColon && /^(text|cloze|q|question|front)$/.test(first.label.word);
  const start = first.heading?.title ?? (isLabelled ? (first.label?.rest ?? '') : first.text);
  const at = more.findIndex(startsBack);
  const back = more.splice(at < 0 ? more.length : at);
  const [label] = back;
  if (label?.label && label.label.word !== 'tags') back[0] = { ...label, text: label.label.rest };

  const text = joinLines([{ ...first, text: start.trimStart() }, ...more]);
  if (label) cards.addWithBack(first.number, text, back);
  else cards.add(first.number, [escapeStart(text)]);
}

function startsBack({ label, text }: Line): boolean {
  return !!label?.hasColon && /^((back )?extra|tags)$/.test(label.word) && !hasCloze(text);
}

export function listItems(list: Line[]): Lines[] {
  return splitBefore(list, ({ startsItem }) => !!startsItem).filter((item) => !item.every(isBlank));
}

/** Whether a line of a paragraph begins a text of its own, and does not go on with the one above. */
function startsSentence(line: Line, part: Line[]): boolean {
  const above = (part.at(-1) as Line).text.trim();
  if (startsBack(line) || hasUnclosedDeletion(joinLines(part.slice(-20)))) return false;
  if (!hasCloze(above) && ABOUT_CARDS.test(above)) return true;
  if (/[:,：]$/.test(above) || (endsInQuestionMark(above) && !hasCloze(above))) return false;
  const goesOn = !SENTENCE_END.test(above) && /^\s*\p{Ll}/u.test(line.text);
  return !goesOn || restartsNumbering([above, line.text]);
}

/** Whether two of the texts begin at the same cloze number, as separate notes do. */
function restartsNumbering(texts: string[]): boolean {
  const firsts = texts.flatMap((text) => [...clozeNumbers(text)].sort((a, b) => a - b)[0] ?? []);
  return new Set(firsts).size < firsts.length;
}

function wordsOutside(text: string): number {
  const outside = clozeParts(text).filter((part) => part.kind === 'text' && !part.numbers.length);
  return outside.flatMap((part) => part.text.match(/[\p{L}\d]+/gu) ?? []).length;
}

function isSentence(text: string): boolean {
  return wordsOutside(text) >= (SENTENCE_END.test(text) ? 1 : SENTENCE_WORDS);
}
