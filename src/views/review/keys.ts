import type { Session } from './session';

const GOOD = 3;

/** The keys of Anki's reviewer. The others are the card's. */
export function onKey(event: KeyboardEvent, session: Session): void {
  const action = actionOf(event, session);
  if (!action) return session.side?.press?.(event);
  if (event.type === 'keyup') return;
  event.preventDefault();
  if (!event.repeat) action();
}

function actionOf(event: KeyboardEvent, session: Session): (() => void) | undefined {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const { ctrlKey, metaKey, altKey, isComposing } = event;
  // Inside the card, `event.target` is the card as a whole.
  const target = event.composedPath()[0] as Element;
  const { phase, card } = session.state;
  if (isComposing || altKey) return;
  const isUndo = key === (ctrlKey || metaKey ? 'z' : 'u');
  if (target.matches('input, textarea')) {
    if (key === 'Enter') return () => session.reveal();
    // While typing, U is a letter, and Ctrl+Z undoes the typing if there is any.
    if (key !== 'z' || (target as HTMLInputElement).value) return;
  }
  if (isUndo) return () => session.undo();
  if (ctrlKey || metaKey || !card) return;
  if (/^[1-4]$/.test(key)) return () => session.rate(Number(key));
  if (key === 'r') return () => session.side?.sounds.play();
  if ((key === ' ' || key === 'Enter') && !target.matches('button, summary, audio, video')) {
    return () => (phase === 'answer' ? session.rate(GOOD) : session.reveal());
  }
}
