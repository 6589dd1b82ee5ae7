// There is no layout here. The host applies the style sheets, and whatever is displayed has one size.
import type { TreeElement } from '@/features/rendering/sandbox-api';
import { ask, extend, nothing } from './host';
import { attributesOf } from './snapshot';

const SIZE = { width: 100, height: 20 };
const BLOCK = /^(div|p|li|tr|h\d|ul|ol|table|blockquote|pre|section|details|summary)$/;

/** Each `<style>` and `<link>` that was ever put into the document. */
export const sheets = new Set<Element>();
let sentSheets = '';

const shallow = (element: Element, children: string[] = []): TreeElement => ({
  name: element.localName,
  attribs: attributesOf(element),
  children,
});

/** The element inside its ancestors. Its siblings are left out, to keep this quick. */
function styleOf(element: Element): ReturnType<typeof ask<'style'>> {
  const current = [...sheets].filter(({ isConnected }) => isConnected);
  const sources = current.map((sheet) => shallow(sheet, [sheet.textContent]));
  const key = current.map((sheet) => (sheet.getAttribute('href') ?? '') + sheet.textContent).join();
  if (key !== sentSheets) ask('useSheets', sources);
  sentSheets = key;
  const line: TreeElement[] = [];
  for (let each: Element | null = element; each; each = each.parentElement)
    line.unshift(shallow(each));
  return ask('style', line);
}

const isDisplayed = (element: Element): boolean =>
  element.isConnected && styleOf(element).isDisplayed;

function boxOf(element: Element): Omit<DOMRect, 'toJSON'> {
  const { width, height } = isDisplayed(element) ? SIZE : { width: 0, height: 0 };
  return { x: 0, y: 0, left: 0, top: 0, right: width, bottom: height, width, height };
}

extend(window, {
  getComputedStyle(element: Element) {
    const { values } = styleOf(element);
    const getPropertyValue = (name: string): string => values[name] ?? '';
    return new Proxy(
      { getPropertyValue },
      {
        get: (methods, key): unknown =>
          Reflect.get(methods, key) ??
          getPropertyValue(String(key).replace(/[A-Z]/g, '-$&').toLowerCase()),
      },
    );
  },
});

const parsedSheet = Object.getOwnPropertyDescriptor(HTMLStyleElement.prototype, 'sheet');
extend(HTMLStyleElement.prototype, {
  /** The host reads a sheet's text, so a new rule is written there. */
  get sheet() {
    const insertRule = (rule: string, index = 0): number => {
      this.textContent = index ? this.textContent + rule : rule + this.textContent;
      return index;
    };
    return Object.assign(parsedSheet?.get?.call(this) as object, { insertRule });
  },
});
extend(document, {
  get styleSheets() {
    return [...document.querySelectorAll('style')].map(({ sheet }) => sheet);
  },
});

for (const kind of ['offset', 'client', 'scroll']) {
  extend(Element.prototype, {
    [`${kind}Top`]: 0,
    [`${kind}Left`]: 0,
    get [`${kind}Width`]() {
      return boxOf(this).width;
    },
    get [`${kind}Height`]() {
      return boxOf(this).height;
    },
  });
}

function renderedText(node: Node): string {
  if (node instanceof Text) return node.data.replace(/[ \t\r\n]+/g, ' ');
  if (!(node instanceof HTMLElement) || /^(script|style)$/.test(node.localName)) return '';
  if (node.localName === 'br') return '\n';
  if (node.hidden || node.style.display === 'none') return '';
  const text = [...node.childNodes].map(renderedText).join('');
  return BLOCK.test(node.localName) ? `\0${text}\0` : text;
}

const inlineStyle = Object.getOwnPropertyDescriptor(Element.prototype, 'style');

extend(Element.prototype, {
  scrollIntoView: nothing,
  scrollTo: nothing,
  getBoundingClientRect() {
    return boxOf(this);
  },
  getClientRects() {
    return isDisplayed(this) ? [boxOf(this)] : [];
  },
  checkVisibility() {
    return isDisplayed(this);
  },
  get offsetParent() {
    return isDisplayed(this) ? document.body : null;
  },
  get style() {
    return inlineStyle?.get?.call(this) as unknown;
  },
  set style(text: unknown) {
    this.setAttribute('style', String(text));
  },
  get innerText() {
    if (!isDisplayed(this)) return this.textContent;
    const blocks = renderedText(this).split('\0');
    const lines = blocks.filter((block) => block.trim()).join('\n');
    return lines.replace(/ *\n */g, '\n').replace(/^ +| +$/g, '');
  },
  set innerText(text: unknown) {
    const lines = String(text).split('\n');
    this.replaceChildren(...lines.flatMap((line) => [document.createElement('br'), line]).slice(1));
  },
});
