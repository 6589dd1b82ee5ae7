import { decodeHTMLStrict, escapeText } from 'entities';

export const words = (text: string): Set<string> => new Set(text.split(' '));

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
