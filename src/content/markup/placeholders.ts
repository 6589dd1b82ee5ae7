/** A field holds no control character, so these marks cannot clash with its text. */
export const MARKS = {
  /** Code, maths or a cloze: seen as part of a line. */
  content: '\x01',
  openTag: '\x02',
  closeTag: '\x03',
  lineBreak: '\x04',
  /** A block tag that was typed. The line ends beside it only lay out the HTML. */
  typedBlock: '\x05',
  /** A block that the conversion made. It stands on lines of its own. */
  madeBlock: '\x06',
} as const;

export type Kind = keyof typeof MARKS;

export const ANY_MARK = Object.values(MARKS).join('');
export const PLACEHOLDER = new RegExp(`([${ANY_MARK}])(\\d+)\\1`, 'g');

/** Stands in for finished HTML while the text around it is converted. */
export class Placeholders {
  private readonly held: string[] = [];

  hold(html: string, kind: Kind): string {
    return `${MARKS[kind]}${this.held.push(html) - 1}${MARKS[kind]}`;
  }

  restore(text: string): string {
    return text.replace(PLACEHOLDER, (_, __, index: string) =>
      this.restore(this.held[Number(index)] ?? ''),
    );
  }
}

/** A field holds no lone surrogate either, so one can stand for each ASCII character. */
const FROZEN = /[\udc00-\udc7f]/gu;
const FROZEN_BASE = 0xdc00;

/** Hides ASCII signs from the conversion, one character for one. */
export function freeze(signs: string): string {
  return signs.replace(/[\t-~]/g, (sign) => String.fromCharCode(FROZEN_BASE + sign.charCodeAt(0)));
}

/** A tag that came from a note is written between these. It is HTML, whatever it looks like. */
export const [KEPT_TAG_START, KEPT_TAG_END] = ['\x0e', '\x0f'];
export const KEPT_TAG = `${KEPT_TAG_START}[^${KEPT_TAG_END}]*${KEPT_TAG_END}`;

/** Its name stays readable, since the conversion must see where code and blocks are. */
export function freezeTag(tag: string): string {
  const inside = tag.slice(1, -1).replace(/\s[^]*/, freeze);
  return KEPT_TAG_START + inside + KEPT_TAG_END;
}

export function thaw(text: string): string {
  return text
    .replace(FROZEN, (frozen) => String.fromCharCode(frozen.charCodeAt(0) - FROZEN_BASE))
    .replaceAll(KEPT_TAG_START, '<')
    .replaceAll(KEPT_TAG_END, '>');
}
