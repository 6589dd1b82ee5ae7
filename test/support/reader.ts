import { type AnyNode, type Element, isTag, isText } from 'domhandler';
import { parseDocument } from 'htmlparser2';

const EDGE = '\u001d';
const FIXED = '\u00a0';
const BLOCKS = /^(?:div|p|ul|ol|li|h\d|table|tr|blockquote|pre|hr)$/;

/**
 * The lines that a browser shows of some HTML, with `•` for a bullet and `│` before a cell. It shares no code
 * with the product, so that it can judge it.
 */
export function linesSeen(html: string): string[] {
  const blocks = parseDocument(html)
    .children.map((node) => seen(node, false))
    .join('')
    .split(EDGE);
  return blocks
    .filter((block) => /[^ ]/.test(block))
    .flatMap((block) => block.replace(/\n *$/, '').split('\n'))
    .map((line) => line.replace(/ +/g, ' ').replace(/^ /, '').replaceAll(FIXED, ' ').trimEnd());
}

function seen(node: AnyNode, isPre: boolean): string {
  if (isText(node))
    return isPre ? node.data.replaceAll(' ', FIXED) : node.data.replace(/[ \t\r\n]+/g, ' ');
  if (!isTag(node) || node.name === 'style' || node.name === 'script') return '';
  if (node.name === 'br') return '\n';
  const inner = node.children.map((child) => seen(child, isPre || node.name === 'pre')).join('');
  const text = markOf(node) + inner;
  return BLOCKS.test(node.name) ? EDGE + text + EDGE : text;
}

function markOf(element: Element): string {
  if (element.name === 'td' || element.name === 'th') return '│';
  const list = element.parent as Element;
  if (element.name !== 'li') return '';
  if (list.name !== 'ol') return '• ';
  return `${Number(list.attribs.start ?? 1) + list.children.filter(isTag).indexOf(element)}. `;
}
