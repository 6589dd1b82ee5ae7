import { decodeHTMLStrict, escapeText } from 'entities';

const words = (text: string): Set<string> => new Set(text.split(' '));

/** Their content is not prose, so nothing in it is converted. */
export const VERBATIM_ELEMENTS = 'pre|code|script|style|svg|math|textarea|anki-mathjax';

export const TAG =
  /<\/?[a-zA-Z][\w:-]*(?:\s+[^\s"'<>/=]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))?)*\s*\/?>/;

const BLOCKS = words(
  'br hr div p ul ol li dl dt dd table caption colgroup thead tbody tfoot tr td th h1 h2 h3 h4 h5 h6 ' +
    'blockquote pre center details summary section article header footer main aside nav figure figcaption ' +
    'fieldset form address html head body',
);
const INLINE = words(
  'a abbr audio b bdi bdo big button canvas cite code col data del dfn em embed font i iframe img input ' +
    'ins kbd label legend link mark meta object option picture q rb rp rt ruby s samp select small source ' +
    'span strike strong sub sup time track tt u var video wbr',
);
const ALWAYS = words('br hr wbr');
const END_IS_OPTIONAL = words('p li dt dd tr td th rt rp option');

export function nameOf(tag: string): string {
  return /[\w:-]+/.exec(tag)?.[0].toLowerCase() ?? '';
}

export function isBlock(tag: string): boolean {
  return BLOCKS.has(nameOf(tag));
}

/** Custom elements have a hyphen, and Word's have a colon. */
export function hasKnownName(tag: string): boolean {
  const name = nameOf(tag);
  return BLOCKS.has(name) || INLINE.has(name) || /^[a-z]+[-:][a-z]/.test(name);
}

/**
 * Which of a field's tags are meant as HTML. A browser would take them all, and so hide the word in
 * "the <source> sends" or "List<Object>".
 */
export function meantAsHtml(tags: readonly string[]): boolean[] {
  const closes = (tag: string): boolean => tag.startsWith('</');
  const opened = new Set(tags.filter((tag) => !closes(tag)).map(nameOf));
  const closed = new Set(tags.filter(closes).map(nameOf));
  const isSure = (tag: string): boolean => {
    const name = nameOf(tag);
    return ALWAYS.has(name) || tag.includes('=') || (opened.has(name) && closed.has(name));
  };
  const isHtmlField =
    tags.some(isSure) || tags.filter((tag) => END_IS_OPTIONAL.has(nameOf(tag))).length > 1;
  return tags.map(
    (tag) => isSure(tag) || (isHtmlField && (closes(tag) || END_IS_OPTIONAL.has(nameOf(tag)))),
  );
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
