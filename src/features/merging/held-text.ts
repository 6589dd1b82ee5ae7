import { DomUtils, parseDocument } from 'htmlparser2';
import { clozeParts, clozesIn, withoutClozeSigns } from '@/text/cloze';
import { normalizeField, sameText } from '@/text/fields';
import { decodeFileName } from '@/text/media-names';
import { Page, readableText } from '@/text/readable';
import { countsAsFilled } from '@/text/template';

// Whether one field says all that another does. In doubt it does not, and the user is asked.

const SOUND = /\[sound:[^\]]+\]/g;
/** Elements whose content `readableText` does not show. */
const OPAQUE = /^(svg|canvas|script|select|details|noscript)$/;
/** What parts the items of a line. The comma of 1,5 and the bracket of f(x) do not. */
const CLAUSE_END = /[,;.?] |[、。，；？]| [/|] | (?=\()/;
const WORD_END = new RegExp(`${CLAUSE_END.source}| `);

interface Content {
  lines: string[];
  /** Files, links, cloze deletions and hints, which count only if they are the same. */
  things: string[];
}

export function isEmptyField(field = ''): boolean {
  return !countsAsFilled(field.replace(/&nbsp;|\u00a0/g, ''));
}

/**
 * Whether `field` has all of `text`, whatever its formatting. It may have more, but not in the same clause:
 * "give up" does not say "give", nor "not toxic" "toxic".
 */
export function contains(field: string, text: string, partEnd = CLAUSE_END): boolean {
  if (sameText(field, text)) return true;
  const [held, { lines, things }] = [contentOf(field), contentOf(text)];
  const inParts = (line: string): string => `\n${line.split(partEnd).join('\n')}\n`;
  const whole = inParts(held.lines.join('\n'));
  return (
    things.every((thing) => held.things.includes(thing)) &&
    lines.every((line) => whole.includes(inParts(line)))
  );
}

/** The same for a field that was written to join texts, where any clause may hold the words. */
export function containsWords(field: string, text: string): boolean {
  return contains(field, text, WORD_END);
}

/** A text as it reads, for comparing. */
export function wordsOf(html: string): string {
  return folded(readableText(html));
}

function contentOf(html: string): Content {
  const field = normalizeField(html);
  const deletions = clozesIn(field).map(({ start, end }) =>
    withoutClozeSigns(field.slice(start, end)),
  );
  const hints = clozeParts(field).filter(({ kind }) => kind === 'hint');
  const things = [
    ...(field.match(SOUND) ?? []),
    ...deletions.map((text) => `deletion ${wordsOf(text)}`),
    ...hints.map(({ text }) => `hint ${wordsOf(text)}`),
  ];
  const document = parseDocument(withoutClozeSigns(field).replace(SOUND, '<br>'));
  for (const element of DomUtils.findAll(() => true, document.children)) {
    const { src, href, data } = element.attribs;
    const source = src ?? href ?? data;
    if (source) things.push(`file ${decodeFileName(source)}`);
    if (OPAQUE.test(element.name)) things.push(DomUtils.getOuterHTML(element));
    // Text that a style hides is text too.
    element.attribs = {};
    if (element.name === 'img') element.name = 'br';
    if (element.name === 'style') DomUtils.removeElement(element);
  }
  const lines = new Page(document).text().split('\n').map(folded);
  return { lines: lines.filter(Boolean), things };
}

/** A line without its list mark, its last stop and the capitals that begin words. CO is still not Co. */
function folded(line: string): string {
  return line
    .replace(/(?<![\p{L}\p{M}])\p{Lu}/gu, (capital) => capital.toLowerCase())
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^- |(?<=\S)[.?,;。？]$/g, '');
}
