// The globals that Anki's reviewer gives a card's scripts.
import jQuery from 'jquery';
import { fileNameOf } from '../review/card/file-name';
import { typeset } from '../review/card/maths';
import { files, textOf } from './elements';
import { tellView } from './messages';

type Hook = () => unknown;

export const hooks = { onUpdateHook: [] as Hook[], onShownHook: [] as Hook[] };

export function addAnkiGlobals(content: HTMLElement): void {
  const typesetAll = (): Promise<void> => Promise.resolve(typeset(content));
  // The masks are drawn whether a script asks or not.
  const setup = (): void => undefined;
  Object.assign(window, hooks, {
    $: jQuery,
    jQuery,
    pycmd,
    bridgeCommand: pycmd,
    ankiPlatform: 'desktop',
    anki: { imageOcclusion: { setup }, setupImageCloze: setup },
    require: (name: string) => (name === 'anki/reviewer' ? hooks : undefined),
    MathJax: {
      typeset: typesetAll,
      typesetPromise: typesetAll,
      typesetClear: setup,
      startup: { promise: Promise.resolve() },
    },
    fetch: fetchFile,
    Audio: function (address = ''): HTMLAudioElement {
      const src = files.media.get(fileNameOf(address) ?? '') ?? address;
      return Object.assign(document.createElement('audio'), src && { src });
    },
  });
  // A sandboxed frame throws at any use of these.
  for (const name of ['sessionStorage', 'localStorage'])
    Object.defineProperty(window, name, { value: createStorage() });
  Object.defineProperty(document, 'cookie', { value: '', writable: true });
}

export async function runHooks(list: Hook[]): Promise<void> {
  await Promise.allSettled(list.map(async (hook) => await hook()));
}

/** Of Anki's commands, only these two are obeyed. */
function pycmd(command: string): void {
  if (command === 'ans') tellView({ kind: 'reveal' });
  if (/^play:/.test(command)) tellView({ kind: 'play', tag: command.slice('play:'.length) });
}

function fetchFile(address: unknown): Promise<Response> {
  const text = textOf(String(address));
  if (text === undefined) return Promise.reject(new TypeError('Failed to fetch'));
  return Promise.resolve(new Response(text));
}

/** It lasts from a card's front to its back. */
function createStorage(): Storage {
  const methods = {
    getItem: (key: string) => (Object.hasOwn(items, key) ? items[key] : null),
    setItem: (key: string, value: unknown) => void (items[key] = String(value)),
    removeItem: (key: string) => void delete items[key],
    clear: () => Object.keys(items).forEach((key) => delete items[key]),
    key: (index: number) => Object.keys(items)[index] ?? null,
    get length() {
      return Object.keys(items).length;
    },
  };
  const items = Object.create(methods) as Record<string, string>;
  return new Proxy(items, {
    set: (_, key, value) => Reflect.set(items, key, String(value)),
  }) as unknown as Storage;
}
