import { decodeHTMLStrict, escapeText } from 'entities';
import { KEPT_TAG_START } from './placeholders';

const words = (text: string): Set<string> => new Set(text.split(' '));

/** A well-formed tag. A browser takes far more for one, such as the rest of `a<b and c`. */
export const TAG =
  /<\/?[a-zA-Z][\w:-]*(?:\s+[a-zA-Z_][\w:.-]*(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))?){0,40}\s*\/?>/;

const BLOCKS = words(
  'br hr div p ul ol li dl dt dd table caption colgroup thead tbody tfoot tr td th h1 h2 h3 h4 h5 h6 ' +
    'blockquote pre center details summary section article header footer main aside nav figure figcaption ' +
    'fieldset form address html head body',
);
const INLINE = words(
  'a abbr audio b bdi bdo big button canvas cite code col data del dfn em embed font i iframe img input ' +
    'ins kbd label legend link mark math meta object option picture q rb rp rt ruby s samp script select ' +
    'small source span strike strong style sub sup svg textarea time track tt u var video wbr',
);
/** Their content is not prose, so it is not converted. */
export const VERBATIM = words('pre code script style svg math textarea anki-mathjax');

/** A type or a component, such as `<Button>`. */
const COMPONENT = /^<\/?[A-Z][a-z]{2}/;
const ALWAYS = words('br hr wbr');
const VOID = words('col embed img input link meta source track');
/** The elements whose end tag is optional, and the ones that they stand in. */
const PARENTS = new Map(
  Object.entries({
    li: ['ul', 'ol'],
    dt: ['dl'],
    dd: ['dl'],
    tr: ['table'],
    td: ['table'],
    th: ['table'],
    col: ['table'],
    rt: ['ruby'],
    rp: ['ruby'],
    option: ['select'],
  }),
);

export function nameOf(tag: string): string {
  return /[\w:-]+/.exec(tag)?.[0].toLowerCase() ?? '';
}

export function isBlock(tag: string): boolean {
  return BLOCKS.has(nameOf(tag));
}

export function isEndTag(tag: string): boolean {
  return tag[1] === '/';
}

/** Custom elements have a hyphen, and Word's have a colon. */
export function isElement(name: string): boolean {
  return BLOCKS.has(name) || INLINE.has(name) || /^(?:[a-z]+-|[ovw]:)[a-z]/.test(name);
}

/**
 * Which of a field's tags are meant as HTML. A browser would take them all, and so hide the word in
 * "the <source> sends" or "List<Object>".
 */
export function meantAsHtml(tags: readonly string[]): boolean[] {
  const names = tags.map((tag) => (COMPONENT.test(tag) ? '' : nameOf(tag)));
  const isSure = tags.map((tag, index) => standsAlone(tag, names[index] ?? ''));
  const unclosed = new Map<string, number[]>();
  const paired = new Set<string>();
  names.forEach((name, index) => {
    if (!isElement(name)) return;
    const open = unclosed.get(name) ?? [];
    unclosed.set(name, open);
    if (!isEndTag(tags[index] ?? '')) return void open.push(index);
    const start = open.pop();
    if (start === undefined) return;
    isSure[start] = isSure[index] = true;
    paired.add(name);
  });

  const isHtmlField = isSure.includes(true);
  const isParagraphs = names.length > 1 && names.every((name) => name === 'p');
  return tags.map((tag, index) => {
    const name = names[index] ?? '';
    if (isSure[index] || isParagraphs) return true;
    if (isEndTag(tag)) return paired.has(name);
    const hasParent = PARENTS.get(name)?.some((parent) => paired.has(parent));
    return hasParent || (isHtmlField && VOID.has(name) && tag.includes('='));
  });
}

function standsAlone(tag: string, name: string): boolean {
  if (ALWAYS.has(name) || tag.startsWith(KEPT_TAG_START)) return true;
  if (name === 'a' || name === 'script' || name === 'iframe') return false;
  return isElement(name) && /\s(?:src|style|color)\s*=/i.test(tag);
}

/** Escapes what is not an entity already. */
export function escapeBare(text: string): string {
  return text.replace(/&(?:#?\w{1,32};)?|[<>]/g, (found) =>
    decodeHTMLStrict(found) === found ? escapeText(found) : found,
  );
}

/** Unlike `escapeText`, it leaves a no-break space as it is. */
export function escapeAll(text: string): string {
  return text.replace(/[&<>]/g, escapeText);
}

export function asEntity(sign: string): string {
  return `&#${sign.charCodeAt(0)};`;
}
