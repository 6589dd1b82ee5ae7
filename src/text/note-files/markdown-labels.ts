import { hasCloze } from '../cloze';
import { normalizeName, sideOf } from './column-names';

/** A line's start that says what follows, as in `**Q1:** Why?`, or a line that is only `# Front`. */
export interface Label {
  word: string;
  /** The text after it. */
  rest: string;
  hasColon: boolean;
}

/** A heading's signs, a bullet or a number, an emoji, or the card's number. */
const LEAD =
  /^\s*(?:#+\s+|[-*+•]\s+|\d+[.)]\s+){0,2}(?:\p{Extended_Pictographic}\ufe0f?\s*)?(?:[*_]{0,2}(?:flash)?card \d+[:.]?[*_]{0,2}:?\s+(?=\S))?/iu;
const LABEL =
  /^([*_]{0,2})(?:\d+[.)] )?(\p{L}[\p{L}\p{M}]{0,20}(?: \p{L}{1,10})?) ?#?(\d*)(\1?)( ?[:：](?!:)|(?<=\d)[.)](?= )|\s*$)(\1?)\s*/u;

export function parseLabel(text: string): Label | undefined {
  const line = text.replace(LEAD, '');
  const [found, opening = '', word = '', , before, sign = '', after] = LABEL.exec(line) ?? [];
  // `Q1. Why?` has a label, and `Term 1. Autumn` has none.
  if (!found || (/[.)]/.test(sign) && !/^(q|a|question|answer)$/i.test(word))) return undefined;
  // Emphasis can run on past the label, as in `**Q: why?**`, or begin after it, as in `A:**b**`.
  const emphasis = before ? (after ?? '') : after ? '' : opening;
  const rest = emphasis + line.slice(found.length);
  return { word: normalizeName(word), rest, hasColon: sign.trim() !== '' };
}

/** The side for `Q`, `A`, `Front`, `Back` and the like, which are labels in every file. */
export function standardSide({ word }: Label): 0 | 1 | undefined {
  return /^(q|question|front|a|answer|back)$/.test(word) ? sideOf(word) : undefined;
}

/** The sides of `front :: back`. Three colons ask for a card in each direction. `isTight` allows `front::back`. */
export function parsePair(
  text: string,
  isTight = false,
): { sides: [string, string]; isReversed: boolean } | undefined {
  if (!text.includes('::') || hasCloze(text)) return undefined;
  const outsideCode = text.replace(/`[^`]*`/g, (code) => 'x'.repeat(code.length));
  const gaps = [...outsideCode.matchAll(/(?<=\S)(\s*):::?(\s*)(?=[^\s:])/g)];
  const spaced = gaps.find(([, before, after]) => before && after);
  const gap = spaced ?? (isTight && gaps.length === 1 ? gaps[0] : undefined);
  if (!gap) return undefined;
  const sides: [string, string] = [text.slice(0, gap.index), text.slice(gap.index + gap[0].length)];
  return { sides, isReversed: gap[0].includes(':::') };
}

/** Whether a line by itself shows that it belongs to a card. */
export function isCardLine(text: string): boolean {
  const label = parseLabel(text);
  return (
    (!!label?.hasColon && standardSide(label) !== undefined) || hasCloze(text) || !!parsePair(text)
  );
}

export function endsInQuestionMark(text: string): boolean {
  return /[?？؟][*_\s)"”»]*$/.test(text.slice(-20));
}
