import type { VNode } from 'preact';
import type { DueCounts } from '@/collection/decks/deck-reader';
import { Failed, Icon } from '../shared/parts';
import { deckLabel } from '../shared/words';
import { askToExplain } from './briefing';
import { EndScreen } from './end-screen';
import { RATINGS, type Session, type State } from './session';
import { Stage } from './stage';

const QUEUES: (keyof DueCounts)[] = ['new', 'learning', 'review'];

export function Screen({ session }: { session: Session }): VNode {
  const { phase, card, problem, changeId } = session.state;
  if (phase === 'failed') return <Failed reason={problem} retry={() => session.start()} />;

  const revealed = phase === 'answer';
  const alert = problem && (
    <p class="problem" role="alert">
      {problem}
    </p>
  );
  const undo = changeId && (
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
      <Header {...session.state} />
      {alert}
      <Stage side={revealed ? card?.answer : card?.question} revealed={revealed} />
      {revealed && card?.hasScripts && (
        <details class="as-text">
          <summary>This card’s scripts do not run here. Show the answer as text</summary>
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
        <button class="quiet" disabled={!card} onClick={() => void session.stop()}>
          <Icon name="pause" /> Stop
        </button>
      </footer>
    </>
  );
}

function Header({ card, counts, answers }: State): VNode {
  const left = counts ? counts.new + counts.learning + counts.review : 1;
  return (
    <header>
      <h1>{card ? deckLabel(card.deckName) : 'Anki'}</h1>
      <ul aria-label="Cards left">
        {QUEUES.map((queue) => (
          <li class={queue} aria-current={card?.queue === queue}>
            <b>{counts?.[queue] ?? '–'}</b> {queue}
          </li>
        ))}
      </ul>
      <progress aria-label="Progress" value={answers.length} max={answers.length + left} />
    </header>
  );
}
