import { SYMBOL_CODES, symbolIn } from '../runs';
import { SCRATCH_BYTES, type Pdfium, results } from './pdfium';

/** A visible character. Its place is measured in the direction of its text, so rotation does not matter. */
export interface Glyph {
  text: string;
  /** Its number among the page's characters. */
  index: number;
  along: number;
  baseline: number;
  size: number;
  /** What PDFium sees between it and the glyph before. */
  after?: 'space' | 'line';
}

/** Stands for a hyphen at the end of a line. */
export const BREAKING_HYPHEN = '\u00ad';

const ACCENTS = new Map(
  Object.entries({
    '`': '\u0300',
    '´': '\u0301',
    ˆ: '\u0302',
    '˜': '\u0303',
    '¨': '\u0308',
    ˇ: '\u030c',
    '¸': '\u0327',
  }),
);
const SYMBOL_FONT = /(^|\+)(Open)?Symbol(MT)?$/;

export function withGlyphs<T>(
  pdfium: Pdfium,
  page: number,
  work: (glyphs: Glyph[], textPage: number) => T,
): T {
  const textPage = pdfium._FPDFText_LoadPage(page);
  try {
    return work(glyphsOf(pdfium, textPage), textPage);
  } finally {
    pdfium._FPDFText_ClosePage(textPage);
  }
}

function glyphsOf(pdfium: Pdfium, textPage: number): Glyph[] {
  const fontAt = fontFinder(pdfium, textPage);
  const glyphs: Glyph[] = [];
  let after: Glyph['after'];
  for (let index = 0, count = pdfium._FPDFText_CountChars(textPage); index < count; index++) {
    const text = characterAt(pdfium, textPage, index, () => fontAt(index));
    if (text === '\n') after = 'line';
    else if (/\s/.test(text)) after ??= 'space';
    else if (!/\p{Cc}|[\ufffe\uffff]/u.test(text)) {
      glyphs.push({ text, index, after, ...placeOf(pdfium, textPage, index) });
      after = text === BREAKING_HYPHEN ? 'line' : undefined;
    }
  }
  return withOverlapsJoined(glyphs);
}

function characterAt(pdfium: Pdfium, textPage: number, index: number, font: () => string): string {
  if (pdfium._FPDFText_IsHyphen(textPage, index) === 1) return BREAKING_HYPHEN;
  const code = pdfium._FPDFText_GetUnicode(textPage, index);
  // A soft hyphen that is drawn within a line is a plain one.
  if (code === 0xad) return '-';
  const character = code >= 0 && code <= 0x10ffff ? String.fromCodePoint(code) : '\ufffd';
  // Ligatures, Arabic letter forms, and the radicals that some programs write for kanji.
  if (/[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]/.test(character))
    return character.normalize('NFKC');
  // A file may give the m of 5 μg as a plain m, in a font that draws it as μ.
  if (/[a-z]/i.test(character))
    return SYMBOL_FONT.test(font()) ? symbolIn(font(), character) : character;
  return character.replace(SYMBOL_CODES, () => symbolIn(font(), character));
}

/** Looks up a character's font once for each run of text. */
function fontFinder(pdfium: Pdfium, textPage: number): (index: number) => string {
  const { scratch } = pdfium;
  let [run, name] = [0, ''];
  return (index) => {
    const own = pdfium._FPDFText_GetTextObject(textPage, index);
    if (own === run) return name;
    const length = pdfium._FPDFText_GetFontInfo(textPage, index, scratch, SCRATCH_BYTES, 0);
    const bytes = pdfium.HEAPU8.subarray(
      scratch,
      scratch + (length > SCRATCH_BYTES ? 0 : length - 1),
    );
    [run, name] = [own, length > 0 ? String.fromCharCode(...bytes) : ''];
    return name;
  };
}

function placeOf(
  pdfium: Pdfium,
  textPage: number,
  index: number,
): Pick<Glyph, 'along' | 'baseline' | 'size'> {
  pdfium._FPDFText_GetMatrix(textPage, index, pdfium.scratch);
  const [a = 1, b = 0, c = 0, d = 1] = results(pdfium, Float32Array, 4);
  pdfium._FPDFText_GetCharOrigin(textPage, index, pdfium.scratch, pdfium.scratch + 8);
  const [x = 0, y = 0] = results(pdfium, Float64Array, 2);
  const scale = Math.hypot(a, b) || 1;
  const height = (a * d - b * c) / scale;
  return {
    along: (x * a + y * b) / scale,
    baseline: ((y * a - x * b) / scale) * Math.sign(height),
    size: Math.abs(pdfium._FPDFText_GetFontSize(textPage, index) * height),
  };
}

function withOverlapsJoined(glyphs: Glyph[]): Glyph[] {
  const joined: Glyph[] = [];
  for (const glyph of glyphs) {
    const last = joined.at(-1);
    const overlaps =
      last &&
      Math.hypot(glyph.along - last.along, glyph.baseline - last.baseline) < 0.3 * glyph.size;
    const text = overlaps && combined(last, glyph);
    if (text) joined[joined.length - 1] = { ...glyph, text, after: last.after };
    else joined.push(glyph);
  }
  return joined;
}

/** What two glyphs in one place show together, if that is not the one and then the other. */
function combined(first: Glyph, second: Glyph): string | undefined {
  // TeX draws an accent before its letter, and the stroke of ≠ as the 6 of another font.
  const accent = ACCENTS.get(first.text);
  const advance = (second.along - first.along) / second.size;
  if (accent && advance < 0.15 && /\p{L}/u.test(second.text))
    return (second.text.replace('ı', 'i') + accent).normalize();
  if (['6=', '=6'].includes(first.text + second.text)) return '≠';
  // PDFium turns right-to-left text around, and with it the letters of a ligature.
  if (advance === 0 && /^[\u0621-\u064a]+$/.test(first.text + second.text))
    return second.text + first.text;
  return undefined;
}
