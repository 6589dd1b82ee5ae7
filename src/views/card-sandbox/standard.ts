// What a browser has beyond the language, and needs no document for.
import 'core-js/actual/atob';
import 'core-js/actual/btoa';
import 'core-js/actual/structured-clone';
import 'core-js/actual/url';
import 'core-js/actual/url-search-params';
import { ask, extend, nothing } from './host';

function storage(): object {
  const items = Object.create(null) as Record<string, string>;
  const methods = {
    getItem: (key: string) => items[key] ?? null,
    setItem: (key: string, value: unknown) => void (items[key] = String(value)),
    removeItem: (key: string) => void delete items[key],
    clear: () => Object.keys(items).forEach(methods.removeItem),
    key: (index: number) => Object.keys(items)[index] ?? null,
    get length() {
      return Object.keys(items).length;
    },
  };
  return new Proxy(items, {
    get: (_, key): unknown => Reflect.get(key in methods ? methods : items, key),
    set: (_, key, value) => Reflect.set(items, key, String(value)),
  });
}

/** QuickJS has no `Intl`, so the host does the work. */
function intlClass(name: string, method: string): unknown {
  return function (...options: unknown[]) {
    const plainly = (value: unknown): unknown => (value instanceof Date ? value.getTime() : value);
    return { [method]: (...args: unknown[]) => ask('intl', name, options, args.map(plainly)) };
  };
}

const FORMATS = ['NumberFormat', 'DateTimeFormat', 'ListFormat', 'RelativeTimeFormat'];

extend(globalThis, {
  sessionStorage: storage(),
  localStorage: storage(),
  console: new Proxy({}, { get: () => nothing }),
  Intl: {
    ...Object.fromEntries(FORMATS.map((name) => [name, intlClass(name, 'format')])),
    Collator: intlClass('Collator', 'compare'),
    PluralRules: intlClass('PluralRules', 'select'),
    Segmenter: intlClass('Segmenter', 'segment'),
  },
  crypto: {
    getRandomValues(array: Uint32Array) {
      array.set(array.map(() => Math.random() * 2 ** 32));
      return array;
    },
    randomUUID: () => '00000000-0000-4000-8000-000000000000'.replace(/0/g, randomDigit),
  },
  TextEncoder: class {
    encode = (text = ''): Uint8Array =>
      Uint8Array.from(unescape(encodeURIComponent(text)), (sign) => sign.charCodeAt(0));
  },
  TextDecoder: class {
    decode = (bytes: ArrayBuffer): string =>
      decodeURIComponent(
        Array.from(new Uint8Array(bytes), (byte) => `%${byte.toString(16).padStart(2, '0')}`).join(
          '',
        ),
      );
  },
});

function randomDigit(): string {
  return Math.floor(Math.random() * 16).toString(16);
}
