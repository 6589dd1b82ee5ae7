// Makes the global object a window, with linkedom's document in it.
import * as linkedom from 'linkedom';
import { ask, extend, nothing } from './host';
import { later } from './timers';

const { html, address, width, height } = ask('screen');
const view = linkedom.parseHTML(`<!doctype html>${html}`);
const classes = Object.entries(linkedom).filter(([name]) => /^[A-Z]/.test(name));

/** For an object whose work makes no difference to the text, such as a canvas. It takes any call. */
export const inert: object = new Proxy(function () {}, {
  get: (_, key) => (key === Symbol.toPrimitive ? () => 0 : key === 'then' ? undefined : inert),
  set: () => true,
  apply: () => inert,
  construct: () => inert,
});

class InputEvent extends linkedom.Event {
  constructor(type: string, details: object = {}) {
    super(type, details);
    Object.assign(this, details);
  }
}

/** All of a card counts as being in view. */
class IntersectionObserver {
  unobserve = nothing;
  disconnect = nothing;
  constructor(private readonly callback: (entries: object[], observer: object) => void) {}
  observe(target: Element): void {
    later(() => this.callback([{ target, isIntersecting: true, intersectionRatio: 1 }], this));
  }
}

/** linkedom's own parser makes no `<body>` for a fragment. */
class DOMParser {
  parseFromString(text: string, type: 'text/html'): unknown {
    const isFragment = type === 'text/html' && !/<body/i.test(text);
    const whole = isFragment ? `<html><head></head><body>${text}</body></html>` : text;
    return new linkedom.DOMParser().parseFromString(whole, type);
  }
}

/** linkedom tells an observer of children about attributes too, so one that sets any would never end. */
class MutationObserver extends view.MutationObserver {
  override observe(target: Node, options: MutationObserverInit = {}): void {
    super.observe(target, options.attributes ? options : { attributeFilter: [], ...options });
  }
}

const each = (names: string, value: unknown): object =>
  Object.fromEntries(names.split(' ').map((name) => [name, value]));

Object.assign(globalThis, Object.fromEntries(classes), {
  ...each('window self top parent', globalThis),
  ...each('MouseEvent KeyboardEvent PointerEvent TouchEvent FocusEvent UIEvent', InputEvent),
  ...each('scroll scrollTo scrollBy focus blur alert confirm prompt open postMessage', nothing),
  ...each('Audio AudioContext ResizeObserver FontFace AbortController history', inert),
  ...each('speechSynthesis SpeechSynthesisUtterance', inert),
  ...each('scrollX scrollY pageXOffset pageYOffset', 0),
  document: view.document,
  customElements: view.customElements,
  MutationObserver,
  Image: view.Image,
  HTMLCollection: linkedom.NodeList,
  DOMParser,
  IntersectionObserver,
  innerWidth: width,
  innerHeight: height,
  devicePixelRatio: 1,
  screen: { width, height, availWidth: width, availHeight: height },
  location: new URL(address),
  navigator: {
    userAgent: `Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) QtWebEngine/6.8 Chrome/122.0 Safari/537.36`,
    platform: 'Linux x86_64',
    language: 'en-US',
    languages: ['en-US'],
    maxTouchPoints: 0,
    onLine: false,
    clipboard: inert,
  },
  CSS: { supports: () => true, escape: (text: string) => text.replace(/[^\w-]/g, '\\$&') },
  getSelection: () => ({ rangeCount: 0, toString: () => '', removeAllRanges: nothing }),
  matchMedia: (media: string) => ({
    media,
    matches: ask('matchesMedia', media),
    ...each('addEventListener removeEventListener addListener removeListener', nothing),
  }),
});

extend(document, {
  defaultView: globalThis,
  location,
  URL: address,
  baseURI: address,
  readyState: 'complete',
  visibilityState: 'visible',
  cookie: '',
  currentScript: null,
  activeElement: document.body,
  scrollingElement: document.documentElement,
  fonts: { ready: Promise.resolve(), load: () => Promise.resolve([]), add: nothing },
  hasFocus: () => true,
  implementation: {
    createHTMLDocument: () => new DOMParser().parseFromString('', 'text/html'),
  },
  getElementsByName: (name: string) => document.querySelectorAll(`[name="${name}"]`),
});
