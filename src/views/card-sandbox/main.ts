// Anki's reviewer, as a card's scripts see it. This is not a view: it runs in QuickJS, on the server.
// The order of the imports matters, since each needs the globals of those before it.
import './standard';
import './window';
import './events';
import './elements';
import './layout';
import jQuery from 'jquery';
import type { Guest } from '@/features/rendering/sandbox-api';
import { extend, guarded, nothing } from './host';
import { runScript } from './loading';
import { seededRandom } from './random';
import { numbered, treeOf } from './snapshot';
import { hasTimers, runTimer, setClock, wait } from './timers';
import { inert } from './window';

type Hook = (() => unknown)[];

const onUpdateHook: Hook = [];
const onShownHook: Hook = [];
const qa = document.getElementById('qa') as HTMLElement;
const resolved = (): Promise<void> => Promise.resolve();

jQuery.fx.off = true;
extend(window, {
  $: jQuery,
  jQuery,
  onUpdateHook,
  onShownHook,
  ankiPlatform: 'desktop',
  pycmd: nothing,
  bridgeCommand: nothing,
  getTypedAnswer: () => '',
  _typeAnsPress: nothing,
  require: () => ({ onUpdateHook, onShownHook }),
  anki: { imageOcclusion: inert, setupImageCloze: nothing },
  // A formula is read as its source, so nothing is typeset.
  MathJax: {
    startup: { promise: resolved(), document: inert },
    config: inert,
    typeset: nothing,
    typesetClear: nothing,
    typesetPromise: resolved,
  },
});

async function runHook(hook: Hook): Promise<void> {
  const results = [];
  for (const callback of hook) results.push(guarded(callback));
  await Promise.all(results);
}

async function show(html: string, bodyClass: string): Promise<void> {
  onUpdateHook.length = onShownHook.length = 0;
  // Anki sets the classes after a question's scripts. They see those of the card before.
  document.body.className = bodyClass;
  qa.innerHTML = html;
  for (const script of [...qa.getElementsByTagName('script')])
    if (script.isConnected) await runScript(script);
  await runHook(onUpdateHook);
  qa.style.opacity = '1';
  await runHook(onShownHook);
}

const guest: Guest = {
  setClock,
  wait,
  runTimer,
  hasTimers,
  show(html, bodyClass, seed) {
    Math.random = seededRandom(seed);
    guarded(() => show(html, bodyClass));
  },
  click: (number) => (numbered[number] as HTMLElement).click(),
  snapshot: () => treeOf(document.documentElement),
};

const { parse, stringify } = JSON;
extend(window, {
  watchResult: (result: unknown) => void guarded(() => result),
  callGuest(request: string) {
    const [method, args] = parse(request) as [keyof Guest, never[]];
    return stringify([(guest[method] as (...args: never[]) => unknown)(...args)]);
  },
});
