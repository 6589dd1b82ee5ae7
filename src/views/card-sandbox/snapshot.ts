import type { TreeElement, TreeNode } from '@/features/rendering/sandbox-api';
import { listensTo } from './events';

/** An element keeps its number from one snapshot to the next. */
const numbers = new Map<Element, number>();
export const numbered: Element[] = [];

export function attributesOf(element: Element): Record<string, string> {
  const attribs: Record<string, string> = {};
  for (const name of element.getAttributeNames())
    attribs[name.toLowerCase()] = String(element.getAttribute(name));
  return attribs;
}

/** A tree and not HTML, since a script can build what no parser would, such as a `<div>` in a `<p>`. */
export function treeOf(element: Element, slotted?: Element): TreeElement {
  if (!numbers.has(element)) numbers.set(element, numbered.push(element) - 1);
  const { shadowRoot } = element;
  const name = element.localName.toLowerCase();
  const parent = shadowRoot ?? (name === 'slot' && slotted ? slotted : element);
  const children: TreeNode[] = [];
  for (let node = parent.firstChild; node; node = node.nextSibling) {
    if (node.nodeType === Node.TEXT_NODE) children.push(String(node.nodeValue));
    else if (node.nodeType === Node.ELEMENT_NODE && !/^(SCRIPT|TEMPLATE)$/.test(node.nodeName))
      children.push(treeOf(node as Element, shadowRoot ? element : slotted));
  }
  return {
    name,
    attribs: attributesOf(element),
    children,
    number: numbers.get(element),
    listens: listensTo(element, 'click') || undefined,
  };
}
