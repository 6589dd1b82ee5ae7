import { type Box, boxAround, type TextLine } from '@/features/pictures/picture';

/** A line of text, in pixels. */
export interface Line extends TextLine {
  /** How sure OCR is of it, from 0 to 100. A document's own text has `CERTAIN`. */
  confidence: number;
}

export const CERTAIN = 100;
/** Such as T4 or IL-1. OCR doubts what is no word, but seldom makes this of a drawing. */
const CODE = /^(?![IO][01]+$)[A-Z]{1,3}-?\d{1,2}$/;

export function textOf(words: Line['words']): string {
  return words.map(({ text }) => text).join(' ');
}

export function boxOf(words: Line['words']): Box {
  return boxAround(words.map(({ box }) => box));
}

/** A text without its case, accents, spaces and punctuation. Signs such as that of Na+ stay. */
export function keyOf(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll('ß', 'ss')
    .replace(/[^\p{L}\p{N}\p{M}+]|[\u0300-\u036f]/gu, '');
}

/** False for what OCR makes of a drawing: a few doubtful letters, or a row of rings or strokes. */
export function isLegible({ words, confidence }: Line): boolean {
  const key = keyOf(textOf(words));
  if (confidence === CERTAIN) return key !== '';
  if (CODE.test(textOf(words))) return confidence >= 60;
  if (/^([o0ce]+|[il1jt]+|[vwmnu]+|(.)\2*)$/.test(key)) return false;
  if (/^\p{Ll}{2}$/u.test(textOf(words))) return false;
  return confidence >= (key.length > 4 ? 50 : key.length > 3 ? 70 : 85);
}
