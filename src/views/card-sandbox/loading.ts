// What happens when an element enters the document, and the ways in which a card asks for a file.
import { descendantsOf, parentNode } from './elements';
import { ask, extend, nothing } from './host';
import { sheets } from './layout';
import { later } from './timers';

const JAVASCRIPT = /^(|module|(text|application)\/(x-)?(java|ecma)script)$/i;

const fire = (target: EventTarget, type: string): boolean => target.dispatchEvent(new Event(type));

/** Resolves once the script has run, or has failed to load. */
export function runScript(script: HTMLScriptElement): Promise<void> | undefined {
  const { type, src } = script;
  if (!JAVASCRIPT.test(type)) return undefined;
  const run = (code: string): void => {
    Object.assign(document, { currentScript: script });
    ask('run', code, type === 'module');
    Object.assign(document, { currentScript: null });
  };
  if (!src) return void run(script.textContent);
  return new Promise((resolve) =>
    later(() => {
      const code = ask('file', src);
      if (code !== null) run(code);
      fire(script, code === null ? 'error' : 'load');
      resolve();
    }),
  );
}

/** A script runs when it is inserted only if `createElement` made it, and not a parser or a copy. */
const unstarted = new WeakSet<Element>();
let isCopying = false;

/** An element's id is a global name, unless a script has another use for it. */
const namedElements = Object.create(Object.getPrototypeOf(window) as object) as object;
Object.setPrototypeOf(window, namedElements);

function entered(element: Element): void {
  const { id, localName } = element;
  if (id && !(id in namedElements)) {
    Object.defineProperty(namedElements, id, {
      get: () => document.getElementById(id) ?? undefined,
      set: (value: unknown) => extend(window, { [id]: value }),
    });
  }
  if (localName.includes('-')) customElements.upgrade(element);
  if (localName === 'style' || localName === 'link') sheets.add(element);
  if (localName === 'link' || localName === 'img') {
    const address = element.getAttribute('src') ?? element.getAttribute('href') ?? '';
    later(() => fire(element, address.includes('.') || address.includes(':') ? 'load' : 'error'));
  }
  if (unstarted.delete(element)) void runScript(element as HTMLScriptElement);
}

const { insertBefore } = Object.getOwnPropertyDescriptors(parentNode);
extend(parentNode, {
  insertBefore(node: Node, next: Node | null) {
    const isParent = node instanceof Element || node instanceof DocumentFragment;
    const elements = isParent && this.isConnected ? descendantsOf(node) : undefined;
    insertBefore.value?.call(this, node, next);
    if (elements && node instanceof Element) entered(node);
    elements?.forEach(entered);
    return node;
  },
});
descendantsOf(document).forEach(entered);

const { cloneNode } = Object.getOwnPropertyDescriptors(Element.prototype);
extend(Element.prototype, {
  cloneNode(deep?: boolean) {
    isCopying = true;
    const copy = cloneNode.value?.call(this, deep);
    isCopying = false;
    return copy;
  },
});

const createElement = document.createElement.bind(document);
const write = (...html: string[]): void =>
  document.currentScript?.insertAdjacentHTML('beforebegin', html.join(''));
extend(document, {
  createElement(name: string, options?: ElementCreationOptions) {
    const element = createElement(name.toLowerCase(), options);
    if (element.localName === 'script' && !isCopying) unstarted.add(element);
    return element;
  },
  write,
  writeln: write,
});

class XMLHttpRequest extends EventTarget {
  readyState = 0;
  status = 0;
  responseText = '';
  response = '';
  setRequestHeader = nothing;
  overrideMimeType = nothing;
  abort = nothing;
  getAllResponseHeaders = (): string => '';
  private request = { address: '', isAsync: true };

  open(_method: string, address: unknown, isAsync = true): void {
    this.request = { address: String(address), isAsync };
  }

  send(): void {
    const finish = (): void => {
      const text = ask('file', this.request.address);
      this.response = this.responseText = text ?? '';
      Object.assign(this, { readyState: 4, status: text === null ? 0 : 200 });
      fire(this, 'readystatechange');
      fire(this, text === null ? 'error' : 'load');
    };
    if (this.request.isAsync) later(finish);
    else finish();
  }
}

extend(window, {
  XMLHttpRequest,
  fetch(address: unknown) {
    const text = ask('file', String(address));
    if (text === null) return Promise.reject(new TypeError('Failed to fetch'));
    return Promise.resolve({ ok: true, status: 200, text: () => Promise.resolve(text) });
  },
});
