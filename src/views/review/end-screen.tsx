import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Icon, Notice, Shares } from '../shared/parts';
import { counted, percent } from '../shared/words';
import { askAboutMissed } from './briefing';
import { typeset } from './card/maths';
import { openRatings } from './notices';
import { missedIn, tallyOf } from './rating-log';
import type { Session } from './session';

const LISTED_CARDS = 5;

export function EndScreen(props: { session: Session; children: ComponentChildren }): VNode {
  const { session, children } = props;
  const { phase } = session.state;
  const { saved: answers, open } = session.log;
  const missed = missedIn(answers);
  const passed = answers.filter(({ rating }) => rating > 1).length;
  const isPaused = phase === 'stopped';
  const title = isPaused ? 'Paused' : answers.length > 0 ? 'All done for now' : 'Nothing is due';

  const end = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (document.hasFocus()) end.current?.focus({ preventScroll: true });
  }, []);

  return (
    <section class="end" ref={end} tabIndex={-1} aria-label={title}>
      <Notice icon={isPaused ? 'pause' : 'check'} title={title}>
        {answers.length === 0 ? (
          open.length === 0 && (
            <p>{isPaused ? 'No card was rated.' : 'There are no cards to study right now.'}</p>
          )
        ) : (
          <>
            <p>
              {counted(answers.length, 'review')} saved in Anki, {percent(passed / answers.length)}{' '}
              remembered
            </p>
            <Shares parts={tallyOf(answers)} />
          </>
        )}
        {open.length > 0 && <p role="status">{openRatings(open)}</p>}
        {missed.length > 0 && (
          <ul class="missed" aria-label="Missed cards">
            {missed.slice(0, LISTED_CARDS).map(({ front, back }) => (
              <li>
                <p dir="auto" ref={withMaths(front)} />
                <small dir="auto" ref={withMaths(back)} />
              </li>
            ))}
            {missed.length > LISTED_CARDS && (
              <li>
                <small>and {missed.length - LISTED_CARDS} more</small>
              </li>
            )}
          </ul>
        )}
        <div class="choices">
          {missed.length > 0 && (
            <button class="primary" onClick={() => session.ask(askAboutMissed(answers))}>
              <Icon name="chat" /> Go over what I missed
            </button>
          )}
          <button onClick={() => session.start()}>
            {isPaused ? 'Keep studying' : 'Check again'}
          </button>
          {children}
        </div>
      </Notice>
    </section>
  );
}

function withMaths(text: string): (element: HTMLElement | null) => void {
  return (element) => {
    if (!element) return;
    // A row has no room for a formula on a line of its own.
    element.textContent = text.replaceAll('\\[', '\\(').replaceAll('\\]', '\\)');
    typeset(element);
  };
}
