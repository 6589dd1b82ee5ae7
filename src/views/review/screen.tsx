import type { VNode } from 'preact';
import type { DueCounts } from '@/anki/ports/decks';
import { Failed, Icon } from '../shared/parts';
import { deckLabel } from '../shared/words';
import { askToExplain } from './briefing';
import { EndScreen } from './end-screen';
import { openRatings } from './notices';
import { RATINGS } from './rating-log';
import type { Session } from './session';
import { Stage } from './stage';

const QUEUES: (keyof DueCounts)[] = ['new', 'learning', 'review'];

export function Screen({ session }: { session: Session }): VNode {
  const { phase, card, problem } = session.state;
  if (phase === 'failed') {
    const open = openRatings(session.log.open);
    const reason = open ? `${open} ${problem} Try again finishes saving.` : problem;
    return (
      <Failed reason={reason} retry={() => session.start()}>
        <button onClick={() => void session.stop()}>Stop</button>
      </Failed>
    );
  }

  const revealed = phase === 'answer';
  const alert = problem && (
    <p class="problem" role="alert">
      {problem}
    </p>
  );
  const undo = session.offersUndo && (
    <button class="quiet" aria-keyshortcuts="U" onClick={() => session.undo()}>
      <Icon name="undo" /> Undo
    </button>
  );
  if (phase === 'finished' || phase === 'stopped') {
    return (
      <>
        {alert}
        <EndScreen session={session}>{undo}</EndScreen>
      </>
    );
  }
  return (
    <>
      <Header session={session} />
      {alert}
      <Stage side={session.side} revealed={revealed} reveal={() => session.reveal()} />
      {revealed && card?.scriptFailed && (
        <details class="as-text">
          <summary>This card’s script failed. Show the answer as text</summary>
          <p dir="auto">{card.back}</p>
        </details>
      )}
      {revealed ? (
        <div class="ratings" role="group" aria-label="How well did you know it?">
          {RATINGS.map((name, index) => (
            <button
              class={name.toLowerCase()}
              aria-keyshortcuts={`${index + 1}`}
              onClick={() => session.rate(index + 1)}
            >
              <b>{name}</b> <small>{card?.buttons[index]}</small>
              <kbd aria-hidden="true">{index + 1}</kbd>
            </button>
          ))}
        </div>
      ) : (
        <button
          class="primary reveal"
          aria-keyshortcuts="Space"
          disabled={!card}
          onClick={() => session.reveal()}
        >
          Show Answer <kbd aria-hidden="true">{card?.typeIn ? 'Enter' : 'Space'}</kbd>
        </button>
      )}
      <footer>
        <button
          class="quiet"
          disabled={!card}
          onClick={() => card && session.ask(askToExplain(card, revealed))}
        >
          <Icon name="chat" /> Explain this card
        </button>
        {undo}
        <button class="quiet" onClick={() => void session.stop()}>
          <Icon name="pause" /> Stop
        </button>
      </footer>
    </>
  );
}

function Header({ session: { state, log } }: { session: Session }): VNode {
  const { card, counts } = state;
  const leftIn = (queue: keyof DueCounts): number | undefined =>
    counts &&
    Math.max(counts[queue] - log.open.filter((answer) => answer.card.queue === queue).length, 0);
  const left = QUEUES.reduce((sum, queue) => sum + (leftIn(queue) ?? 1), 0);
  const done = log.saved.length + log.open.length;
  return (
    <header>
      <h1>{card ? deckLabel(card.deckName) : 'Anki'}</h1>
      <ul aria-label="Cards left">
        {QUEUES.map((queue) => (
          <li class={queue} aria-current={card?.queue === queue}>
            <b>{leftIn(queue) ?? '–'}</b> {queue}
          </li>
        ))}
      </ul>
      <progress aria-label="Progress" value={done} max={done + left} />
    </header>
  );
}
