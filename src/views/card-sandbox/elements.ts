// What linkedom's elements lack, of the things that cards use.
import { extend, nothing } from './host';
import { inert } from './window';

let changeCount = 0;

/** Calls `after` each time that a method has run. */
export function afterEach<T extends object>(
  target: T,
  method: keyof T,
  after: (this: T) => void,
): void {
  const original = target[method] as (...args: unknown[]) => unknown;
  extend(target, {
    [method](this: T, ...args: unknown[]) {
      const result = original.apply(this, args);
      after.call(this);
      return result;
    },
  });
}

export function descendantsOf(parent: ParentNode, found: Element[] = []): Element[] {
  for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
    found.push(child);
    descendantsOf(child, found);
  }
  return found;
}

/** A list that follows the document, as in `while (list.length) list[0].remove()`. */
function live(find: () => Iterable<Element>): Element[] {
  const list = new (NodeList as unknown as ArrayConstructor)<Element>();
  let readAt = -1;
  const current = (): Element[] => {
    if (readAt !== changeCount) list.splice(0, list.length, ...find());
    readAt = changeCount;
    return list;
  };
  return new Proxy(current(), { get: (_, key): unknown => Reflect.get(current(), key) });
}

/** What documents, fragments and elements have in common. */
export const parentNode = Object.getPrototypeOf(Element.prototype) as Element;
const changed = (): void => void changeCount++;
const tokenList = Object.getPrototypeOf(document.body.classList) as DOMTokenList;
afterEach(parentNode, 'insertBefore', changed);
afterEach(Element.prototype, 'remove', changed);
for (const method of ['add', 'remove', 'toggle', 'replace'] as const)
  afterEach(tokenList, method, changed);

const { getElementsByClassName, getElementsByTagName } =
  Object.getOwnPropertyDescriptors(parentNode);
extend(parentNode, {
  get children() {
    return live(() => [...this.childNodes].filter((node) => node instanceof Element));
  },
  getElementsByClassName(names: string) {
    const [first = '', ...others] = names.trim().split(/\s+/);
    return live(() =>
      [...(getElementsByClassName.value?.call(this, first) ?? [])].filter(({ classList }) =>
        others.every((name) => classList.contains(name)),
      ),
    );
  },
  getElementsByTagName(name: string) {
    const named = getElementsByTagName.value as (name: string) => Iterable<Element>;
    return live(() => (name === '*' ? descendantsOf(this) : named.call(this, name)));
  },
});

extend(tokenList, {
  item(index: number) {
    return [...this][index] ?? null;
  },
  toString() {
    return this.value;
  },
});

extend(DocumentFragment.prototype, {
  get textContent() {
    const shown = [...this.childNodes].filter((node) => !(node instanceof Comment));
    return shown.map((node) => node.textContent).join('');
  },
  set textContent(text: string) {
    this.replaceChildren(...(text ? [text] : []));
  },
});

extend(Text.prototype, {
  splitText(offset: number) {
    const rest = document.createTextNode(this.data.slice(offset));
    this.data = this.data.slice(0, offset);
    this.after(rest);
    return rest;
  },
});

function reflect(target: Element, property: string, attribute: string, isFlag = false): void {
  extend(target, {
    get [property]() {
      return isFlag ? this.hasAttribute(attribute) : (this.getAttribute(attribute) ?? '');
    },
    set [property](value: unknown) {
      if (isFlag) this.toggleAttribute(attribute, Boolean(value));
      else this.setAttribute(attribute, String(value));
    },
  });
}

const element = HTMLElement.prototype;
reflect(element, 'checked', 'checked', true);
reflect(element, 'open', 'open', true);
reflect(element, 'htmlFor', 'for');
reflect(element, 'src', 'src');

function insert(parent: Element, name: string, siblings: Element[], index = -1): Element {
  const next = siblings[index];
  return (next?.parentElement ?? parent).insertBefore(document.createElement(name), next ?? null);
}

const childrenNamed = (parent: Element, ...names: string[]): Element[] =>
  [...parent.children].filter(({ localName }) => names.includes(localName));
const rowsOf = (table: Element): Element[] =>
  [...table.children].flatMap((part) =>
    part.localName === 'tr' ? part : childrenNamed(part, 'tr'),
  );

// linkedom makes tables and media of this one class.
extend(element, {
  get rows() {
    return rowsOf(this);
  },
  get cells() {
    return childrenNamed(this, 'td', 'th');
  },
  get tBodies() {
    return childrenNamed(this, 'tbody');
  },
  insertRow(index?: number) {
    const body = childrenNamed(this, 'tbody').at(-1);
    const parent = this.localName === 'table' ? (body ?? insert(this, 'tbody', [])) : this;
    return insert(parent, 'tr', rowsOf(this), index);
  },
  insertCell(index?: number) {
    return insert(this, 'td', childrenNamed(this, 'td', 'th'), index);
  },
  deleteRow(index: number) {
    rowsOf(this).at(index)?.remove();
  },
  play: () => Promise.resolve(),
  pause: nothing,
  load: nothing,
  select: nothing,
  animate: () => inert,
});
extend(HTMLCanvasElement.prototype, { getContext: () => inert });
extend(HTMLImageElement.prototype, { complete: true, decode: () => Promise.resolve() });
