// Does for a card's elements what the frame's policy keeps the browser from doing: it gives them
// their files, and runs their scripts and `on…` attributes.
import { fileNameOf } from '../review/card/file-name';
import type { CardFiles } from './messages';

export const files: CardFiles = { media: new Map(), texts: new Map() };

const IS_JAVASCRIPT = /^(module|.*(java|ecma)script.*)?$/i;
const WATCHED = { subtree: true, childList: true, attributes: true };
const loaded = new WeakSet<Element>();
/** The browser reports an error for these, whose file was given to them here. */
const served = new WeakSet<EventTarget>();
const observer = new MutationObserver(adoptChanged);

export function textOf(address: string): string | undefined {
  return files.texts.get(fileNameOf(address) ?? '');
}

export function watchElements(): void {
  observer.observe(document, WATCHED);
  // eslint-disable-next-line @typescript-eslint/unbound-method
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options): ShadowRoot {
    const root = attachShadow.call(this, options);
    observer.observe(root, WATCHED);
    return root;
  };
  const hideError = (event: Event): unknown =>
    event.target && served.has(event.target) && event.stopImmediatePropagation();
  addEventListener('error', hideError, true);
  addEventListener('click', onClick, true);
}

/** Replaces the content, and runs its scripts in order. */
export async function fill(parent: HTMLElement, html: string): Promise<void> {
  parent.innerHTML = html;
  const scripts = [...parent.querySelectorAll('script')].filter(
    (script) => loaded.add(script) && IS_JAVASCRIPT.test(script.type),
  );
  for (const script of scripts) {
    adoptChanged(observer.takeRecords());
    if (script.hasAttribute('src')) loadScript(script);
    else run(script.text, script);
    await Promise.resolve();
  }
}

function adoptChanged(records: MutationRecord[]): void {
  for (const { target, attributeName, addedNodes } of records) {
    if (attributeName) adoptAttribute(target as Element, attributeName, true);
    for (const node of addedNodes) {
      if (node instanceof Element) [node, ...node.querySelectorAll('*')].forEach(adopt);
    }
  }
}

function adopt(element: Element): void {
  for (const name of element.getAttributeNames()) adoptAttribute(element, name, false);
  if (loaded.has(element)) return;
  loaded.add(element);
  if (element instanceof HTMLScriptElement && element.hasAttribute('src')) loadScript(element);
  if (element instanceof HTMLMetaElement) loadStyles(element);
}

function adoptAttribute(element: Element, name: string, isChange: boolean): void {
  const value = element.getAttribute(name);
  if (value === null) return;
  if (name === 'src' && !element.matches('script')) {
    const data = files.media.get(fileNameOf(value) ?? '');
    if (data) element.setAttribute(name, data);
  } else if (name === 'href' && element.matches('a, area') && !/^(#|javascript:)/i.test(value)) {
    // A browser may connect as soon as the pointer is on a link.
    element.setAttribute(name, '#');
  } else if (
    name.startsWith('on') &&
    name in element &&
    (isChange || !Reflect.get(element, name))
  ) {
    const code = `document.currentScript.handler = function (event) { with (document) with (this) {${value}\n} }`;
    Reflect.set(element, name, Reflect.get(run(code), 'handler'));
  }
}

function loadScript(script: HTMLScriptElement): void {
  const code = textOf(script.getAttribute('src') ?? '');
  if (code !== undefined) run(code, script);
  script.dispatchEvent(new Event(code === undefined ? 'error' : 'load'));
  served.add(script);
}

/** A `<link>` has become a `<meta>`, on which a script may have set `href` as a plain property. */
function loadStyles(link: HTMLMetaElement & { href?: string }): void {
  const address = link.href ?? link.getAttribute('href');
  if (!address) return;
  const css = textOf(address);
  if (css) link.after(Object.assign(document.createElement('style'), { textContent: css }));
  link.dispatchEvent(new Event(css === undefined ? 'error' : 'load'));
}

/** Runs code as a global script, with the attributes and the place of `original`. */
function run(code: string, original?: HTMLScriptElement): HTMLScriptElement {
  const script = document.createElement('script');
  for (const { name, value } of original?.attributes ?? []) {
    if (/^(type|id|class|data-.*)$/.test(name)) script.setAttribute(name, value);
  }
  script.text = code;
  if (original?.isConnected) original.before(script);
  else document.head.append(script);
  script.remove();
  return script;
}

function onClick(event: MouseEvent): void {
  // A script may click an element that it has only just made.
  adoptChanged(observer.takeRecords());
  const link = event
    .composedPath()
    .find((target) => target instanceof Element && target.matches(':any-link'));
  if (!link) return;
  event.preventDefault();
  const [, code] = /^javascript:(.*)/is.exec((link as Element).getAttribute('href') ?? '') ?? [];
  if (code) run(code);
}
