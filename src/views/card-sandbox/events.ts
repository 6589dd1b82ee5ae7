// linkedom's events have no capture phase, no `onclick="…"` and no window, and let an error escape.
import { extend, guarded } from './host';

interface Listener {
  type: string;
  callback: EventListenerOrEventListenerObject;
  captures: boolean;
  once: boolean;
}
type Options = boolean | AddEventListenerOptions | undefined;
type LiveEvent = Event & { _stopImmediatePropagationFlag?: boolean };

const listeners = new WeakMap<object, Listener[]>();
const capturesWith = (options: Options): boolean =>
  Boolean(typeof options === 'object' ? options?.capture : options);

export function listensTo(element: Element, type: string): boolean {
  return (
    element.hasAttribute(`on${type}`) || !!listeners.get(element)?.some((one) => one.type === type)
  );
}

function remove(target: object, type: string, callback: unknown, captures: boolean): void {
  const kept = listeners
    .get(target)
    ?.filter((one) => one.type !== type || one.callback !== callback || one.captures !== captures);
  listeners.set(target, kept ?? []);
}

/** The handler in an element's attribute, or in a property of the document or the window. */
function handlerOf(target: EventTarget, type: string): EventListener | undefined {
  const property = Reflect.get(target, `on${type}`) as EventListener | undefined;
  if (!(target instanceof Element)) return property;
  // linkedom makes a listener of an element's property, which replaces the attribute.
  const code = !property && target.getAttribute(`on${type}`);
  // eslint-disable-next-line @typescript-eslint/no-implied-eval -- this runs inside the sandbox
  return code ? (new Function('event', code) as EventListener) : undefined;
}

function notify(target: EventTarget, event: LiveEvent, capturing: boolean): void {
  if (event.cancelBubble) return;
  Object.assign(event, { currentTarget: target });
  if (!capturing) guarded(() => handlerOf(target, event.type)?.call(target, event));
  for (const { type, callback, captures, once } of listeners.get(target) ?? []) {
    if (type !== event.type || captures !== capturing || event._stopImmediatePropagationFlag)
      continue;
    if (once) remove(target, type, callback, captures);
    guarded(() =>
      typeof callback === 'function' ? callback.call(target, event) : callback.handleEvent(event),
    );
  }
}

const methods: ThisType<EventTarget | undefined> & EventTarget = {
  addEventListener(type, callback, options) {
    if (!callback) return;
    const [target, captures] = [this ?? window, capturesWith(options)];
    remove(target, type, callback, captures);
    const once = typeof options === 'object' && !!options?.once;
    listeners.get(target)?.push({ type, callback, captures, once });
  },

  removeEventListener(type, callback, options) {
    remove(this ?? window, type, callback, capturesWith(options));
  },

  dispatchEvent(event) {
    const target = this ?? window;
    const path: EventTarget[] = [target];
    for (let node = (target as Node).parentNode; node; node = node.parentNode) path.push(node);
    if (path.includes(document)) path.push(window);
    Object.assign(event, { target, srcElement: target, composedPath: () => path });
    Object.assign(window, { event });
    for (const each of path.toReversed()) notify(each, event, true);
    for (const each of event.bubbles ? path : [target]) notify(each, event, false);
    return !event.defaultPrevented;
  },
};

extend(EventTarget.prototype, methods);
extend(window, methods);
