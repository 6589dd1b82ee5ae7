import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Loading } from '../shared/parts';
import type { Side } from './card/side';

interface Props {
  side?: Side;
  revealed: boolean;
  reveal: () => void;
}

/** Where a card's side is shown. It holds the focus, so that the keys work from card to card. */
export function Stage({ side, revealed, reveal }: Props): VNode {
  const stage = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    const element = stage.current;
    // A view that the user has not touched takes no focus from the chat, and makes no sound.
    const isInUse = navigator.userActivation.hasBeenActive && document.hasFocus();
    if (isInUse) element?.focus({ preventScroll: true });
    return element ? side?.showIn(element, isInUse, reveal) : undefined;
  }, [side]);

  return (
    <div class="stage">
      {!side && <Loading>Loading your cards…</Loading>}
      <section
        ref={stage}
        tabIndex={0}
        aria-label={revealed ? 'Answer' : 'Question'}
        aria-live="polite"
      />
    </div>
  );
}
