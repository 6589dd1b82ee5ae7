// The view takes a rating only from a key that is pressed in its own page. So the frame keeps the
// focus only while the user types or tabs in it, and the view passes on the keys that it does not use.
import { tellView } from './messages';

const TAKES_TEXT = ':read-write, select';
const TAKES_SPACE = 'button, summary, input, audio, video, :any-link';

let mayTakeFocus = false;

/** Until the user has turned to the view, a card may not take the focus from the chat. */
export function allowFocus(): void {
  mayTakeFocus = true;
}

export function watchInput(): void {
  // eslint-disable-next-line @typescript-eslint/unbound-method
  const { focus } = HTMLElement.prototype;
  HTMLElement.prototype.focus = function (options): void {
    if (mayTakeFocus && (this.matches(TAKES_TEXT) || document.hasFocus()))
      focus.call(this, options);
  };
  window.focus = () => undefined;

  addEventListener('pointerdown', ({ isTrusted }) => isTrusted && allowFocus(), true);
  addEventListener('click', onClick, true);
  addEventListener('keydown', onKey, true);
  addEventListener('input', ({ target }) => {
    if (target instanceof HTMLInputElement && target.id === 'typeans')
      tellView({ kind: 'typed', text: target.value });
  });
}

function onClick({ target, detail }: MouseEvent): void {
  const tag = (target as Element).closest?.<HTMLElement>('[data-play]')?.dataset.play;
  if (tag) tellView({ kind: 'play', tag });
  // A click made with the keyboard has a `detail` of 0.
  if (detail === 0) return;
  // By then the card's own listeners have run.
  setTimeout(() => {
    const isInUse = document.activeElement?.matches(TAKES_TEXT) || getSelection()?.toString();
    if (!isInUse) tellView({ kind: 'releaseFocus' });
  });
}

function onKey(event: KeyboardEvent): void {
  const { key, isTrusted, isComposing, ctrlKey, metaKey } = event;
  const target = event.composedPath()[0] as Element;
  if (!isTrusted || isComposing || ctrlKey || metaKey) return;
  if (target.matches(TAKES_TEXT)) {
    if (key === 'Enter' && target.id === 'typeans') tellView({ kind: 'reveal' });
    if (key === 'Escape') tellView({ kind: 'releaseFocus' });
  } else if (key === ' ' || key === 'Enter') {
    if (target.matches(TAKES_SPACE)) return;
    event.preventDefault();
    tellView({ kind: 'reveal' });
    tellView({ kind: 'releaseFocus' });
  } else if (key.length === 1 || key === 'Escape') {
    tellView({ kind: 'releaseFocus' });
  }
}
