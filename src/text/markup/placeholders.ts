/** A field holds no control character, so these marks cannot clash with its text. */
export const MARKS = {
  /** Code, maths or a cloze: seen as part of a line. */
  content: '\x01',
  openTag: '\x02',
  closeTag: '\x03',
  lineBreak: '\x04',
  /** A block tag that was typed. Line ends beside it are not line breaks. */
  typedBlock: '\x05',
  /** A block that the conversion made. It stands on lines of its own. */
  madeBlock: '\x06',
} as const;

export type Kind = keyof typeof MARKS;

export const ANY_MARK = Object.values(MARKS).join('');
export const PLACEHOLDER = new RegExp(`([${ANY_MARK}])(\\d+)\\1`, 'g');

/** Stands in for finished HTML while the text around it is converted. */
export class Placeholders {
  private readonly contents: string[] = [];

  add(html: string, kind: Kind): string {
    return `${MARKS[kind]}${this.contents.push(html) - 1}${MARKS[kind]}`;
  }

  restore(text: string): string {
    return text.replace(PLACEHOLDER, (_, __, index: string) =>
      this.restore(this.contents[Number(index)] ?? ''),
    );
  }
}

/** A field has no lone surrogates, so they can replace ASCII characters during the conversion. */
const PROTECTED = /[\udc00-\udc7f]/gu;
const OFFSET = 0xdc00;

/** Hides ASCII signs from the conversion, one character for one. */
export function protect(signs: string): string {
  return signs.replace(/[\t-~]/g, (sign) => String.fromCharCode(OFFSET + sign.charCodeAt(0)));
}

/** A tag that came from a note is written between these. It is HTML, whatever it looks like. */
export const [KEPT_TAG_START, KEPT_TAG_END] = ['\x0e', '\x0f'];
export const KEPT_TAG = `${KEPT_TAG_START}[^${KEPT_TAG_END}]*${KEPT_TAG_END}`;

/** Protects a tag's attributes. Its name stays, since the conversion must find code and blocks. */
export function protectTag(tag: string): string {
  const inside = tag.slice(1, -1).replace(/\s[^]*/, protect);
  return KEPT_TAG_START + inside + KEPT_TAG_END;
}

export function unprotect(text: string): string {
  return text
    .replace(PROTECTED, (unit) => String.fromCharCode(unit.charCodeAt(0) - OFFSET))
    .replaceAll(KEPT_TAG_START, '<')
    .replaceAll(KEPT_TAG_END, '>');
}
