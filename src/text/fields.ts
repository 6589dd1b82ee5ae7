import { unescape } from 'node:querystring';
import { decodeHTML } from 'entities';
import { DomUtils, parseDocument } from 'htmlparser2';

const MEDIA_ELEMENTS = new Set(['img', 'audio', 'video', 'object', 'source']);

/** A field as Anki saves it. */
export function normalizeField(field: string): string {
  return field.replaceAll('\r', '').normalize('NFC');
}

export function sameText(a: string, b: string): boolean {
  return a === b || normalizeField(a) === normalizeField(b);
}

/** The first character that Anki would drop, if any. It is often a mangled `\frac` or `\beta`. */
export function unstorableCharacter(field: string): string | undefined {
  // eslint-disable-next-line no-control-regex
  return /[\0-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\p{Cs}/u.exec(field)?.[0];
}

/** The text and media names of a field, which Anki uses to find duplicates and blank fields. */
export function duplicateKey(field: string): string {
  const stored = normalizeField(field);
  if (!/[<&]/.test(stored)) return stored;
  const parts = DomUtils.filter(() => true, parseDocument(stored).children).map((node) => {
    if ('attribs' in node) {
      const source = node.attribs.src ?? node.attribs.data;
      return MEDIA_ELEMENTS.has(node.name) && source ? ` ${source} ` : '';
    }
    const parent = node.parent && 'name' in node.parent ? node.parent.name : '';
    return node.nodeType === 3 && parent !== 'style' && parent !== 'script' ? node.data : '';
  });
  return parts.join('').replaceAll('\u00a0', ' ');
}

export function isBlank(field: string): boolean {
  return duplicateKey(field).trim() === '';
}

/** The files that a field shows or plays, each as written and percent-decoded. */
export function mediaNamesIn(field: string): string[] {
  if (!/[<[]/.test(field)) return [];
  const sounds = [...field.matchAll(/\[sound:([^\]]+)\]/g)].map(([, name = '']) =>
    decodeHTML(name),
  );
  const sources = DomUtils.findAll(
    ({ name }) => MEDIA_ELEMENTS.has(name),
    parseDocument(field).children,
  );
  return [
    ...sounds,
    ...sources.flatMap(({ attribs }) => attribs.src ?? attribs.data ?? []),
  ].flatMap((name) => [name, unescape(name)]);
}
