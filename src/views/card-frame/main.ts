// The page in which the review view runs one card's scripts, first its question and then its answer.
import './guards';
import { seededRandom } from '../card-sandbox/random';
import { drawMasks } from '../review/card/masks';
import { typeset } from '../review/card/maths';
import { setNightMode } from '../review/card/night-mode';
import { addAnkiGlobals, hooks, runHooks } from './anki';
import { files, fill, watchElements } from './elements';
import { allowFocus, watchInput } from './input';
import { tellView, type ToFrame } from './messages';

const { documentElement: root, head, body } = document;
const content = body.appendChild(document.createElement('div'));
const theme = head.appendChild(document.createElement('style'));
const view = parent;
let shown = Promise.resolve();

function receive(message: ToFrame): void {
  if (message.kind === 'start') {
    Object.assign(files, message.files);
    body.className = message.bodyClass;
    head.appendChild(document.createElement('style')).textContent = message.styles;
    for (const { family, bytes, descriptors } of message.fonts)
      document.fonts.add(new FontFace(family, bytes, descriptors));
  } else if (message.kind === 'theme') {
    theme.textContent = `:root { ${message.variables} }`;
    setNightMode(root, body, message.isDark);
  } else if (message.kind === 'key') {
    body.dispatchEvent(new KeyboardEvent(message.type, { ...message.init, bubbles: true }));
  } else {
    shown = shown.then(() => show(message)).catch(() => tellView({ kind: 'failed' }));
  }
}

/** In the order of Anki's reviewer. The side stays unseen until its scripts and masks hide what they must. */
async function show({ html, seed, isInUse }: ToFrame & { kind: 'show' }): Promise<void> {
  if (isInUse) allowFocus();
  hooks.onUpdateHook.length = hooks.onShownHook.length = 0;
  Math.random = seededRandom(seed);
  content.style.opacity = '0';
  await fill(content, html);
  await runHooks(hooks.onUpdateHook);
  typeset(content);
  await drawMasks(content);
  content.style.opacity = '1';
  // Unlike `scrollIntoView`, this leaves the chat where it is.
  scrollTo(0, scrollY + (content.querySelector('#answer') ?? root).getBoundingClientRect().top);
  content.querySelector<HTMLElement>('input#typeans')?.focus({ preventScroll: true });
  void runHooks(hooks.onShownHook);
}

Object.assign(content, { id: 'qa', dir: 'auto' });
addAnkiGlobals(content);
watchElements();
watchInput();
addEventListener('message', (event: MessageEvent<ToFrame>) => {
  if (event.source !== view) return;
  event.stopImmediatePropagation();
  receive(event.data);
});
tellView({ kind: 'ready' });
