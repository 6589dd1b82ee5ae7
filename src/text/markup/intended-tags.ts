import { isElement, isEndTag, nameOf, words } from '../html';
import { KEPT_TAG_START } from './placeholders';

/** A type or a component, such as `<Button>`. */
const COMPONENT = /^<\/?[A-Z][a-z]{2}/;
const ALWAYS = words('br hr wbr');
const VOID = words('col embed img input link meta source track');
/** By parent, the elements whose end tag is optional. */
const CHILDREN = new Map([
  ['ul', words('li')],
  ['ol', words('li')],
  ['dl', words('dt dd')],
  ['table', words('tr td th col')],
  ['ruby', words('rt rp')],
  ['select', words('option')],
]);

/**
 * Which of a field's tags are meant as HTML. A browser would take them all, and so hide the word in
 * "the <source> sends" or "List<Object>".
 */
export function meantAsHtml(tags: readonly string[]): boolean[] {
  const names = tags.map((tag) => (COMPONENT.test(tag) ? '' : nameOf(tag)));
  const isSure = tags.map((tag, index) => isAlwaysHtml(tag, names[index] ?? ''));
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
    const hasParent = [...CHILDREN].some(([parent, all]) => all.has(name) && paired.has(parent));
    return hasParent || (isHtmlField && VOID.has(name) && tag.includes('='));
  });
}

function isAlwaysHtml(tag: string, name: string): boolean {
  if (ALWAYS.has(name) || tag.startsWith(KEPT_TAG_START)) return true;
  if (name === 'a' || name === 'script' || name === 'iframe') return false;
  return isElement(name) && /\s(?:src|style|color)\s*=/i.test(tag);
}
