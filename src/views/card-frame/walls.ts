// Closes the ways to the network that a content security policy leaves open: WebRTC, the hints of a
// `<link>`, and a new frame, which would have both afresh. A card can replace any method, so the
// checks use only what was taken before it ran.
/* eslint-disable @typescript-eslint/unbound-method */

declare const trustedTypes: { createPolicy(name: string, rules: object): unknown };

const { apply } = Reflect;
const { exec } = RegExp.prototype;
const localNameOf = Object.getOwnPropertyDescriptor(Element.prototype, 'localName')?.get;

const NAMES = 'link|i?frame|fencedframe|object|embed';
const FORBIDDEN_NAME = new RegExp(`^(?:${NAMES})$`);
/** In XML, a tag may have a prefix or come from an entity. */
const FORBIDDEN_TAG = `<(?:[^\\s<>:]*:)?(?:${NAMES})(?=[\\s/>])|<!ENTITY`;
const [ONE_TAG, EACH_TAG] = [new RegExp(FORBIDDEN_TAG, 'i'), new RegExp(FORBIDDEN_TAG, 'gi')];
/** These take markup in pieces, or make a document of it. */
const FORBIDDEN_SINK = /write|srcdoc/;

export const matches = (pattern: RegExp, text: string): boolean =>
  apply(exec, pattern, [text]) !== null;

/**
 * A forbidden element becomes a `<meta>`, which does nothing. All code passes through `prepare`.
 * Throws in a browser without Trusted Types.
 */
export function raiseWalls(prepare: (code: string) => string): void {
  trustedTypes.createPolicy('default', {
    createScript: prepare,
    createScriptURL: (address: string) => address,
    createHTML(html: string, _: string, sink: string): string {
      const harmless = `${html.replace(EACH_TAG, '<meta')}`;
      return matches(FORBIDDEN_SINK, sink) || matches(ONE_TAG, harmless) ? '' : harmless;
    },
  });

  const { createElement, createElementNS } = Document.prototype;
  const guarded = (create: typeof createElement | typeof createElementNS) =>
    function (this: Document, ...args: unknown[]): unknown {
      const element: unknown = apply(create, this, args);
      const name = apply(localNameOf as () => string, element, []);
      return matches(FORBIDDEN_NAME, name) ? apply(createElement, this, ['meta']) : element;
    };
  Object.assign(Document.prototype, {
    createElement: guarded(createElement),
    createElementNS: guarded(createElementNS),
  });

  const { define } = CustomElementRegistry.prototype;
  // Without its third argument, a custom element cannot extend a forbidden one.
  CustomElementRegistry.prototype.define = function (name, constructor): void {
    apply(define, this, [name, constructor]);
  };

  const removed: [object, string[]][] = [
    [window, ['RTCPeerConnection', 'webkitRTCPeerConnection', 'XSLTProcessor']],
    // A browser's voice may be a service on the web.
    [window, ['SpeechSynthesisUtterance', 'SpeechRecognition', 'webkitSpeechRecognition']],
    [DOMImplementation.prototype, ['createDocument']],
    [Document, ['parseHTML']],
    [Element.prototype, ['setHTML']],
    [ShadowRoot.prototype, ['setHTML']],
    // A card's own policy would let anything through.
    [Object.getPrototypeOf(trustedTypes) as object, ['createPolicy']],
  ];
  for (const [owner, names] of removed)
    names.forEach((name) => Reflect.deleteProperty(owner, name));
  Reflect.deleteProperty(window, 'trustedTypes');
}
