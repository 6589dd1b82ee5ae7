import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Report } from '@/features/stats/study-report';
import { say } from '../shared/host';
import { Icon } from '../shared/parts';
import { messageOf } from '../shared/refusal';
import { counted, quote, QUOTES_ARE_DATA } from '../shared/words';

type HardCard = Report['hardest'][number];

export function Hardest({ cards }: { cards: HardCard[] }): VNode {
  return (
    <section>
      <header>
        <h2>Hardest cards</h2>
      </header>
      {cards.length === 0 && <p class="empty">No card has been forgotten yet.</p>}
      <ul class="hardest">
        {cards.map((card) => (
          <Row key={card.cardId} {...card} />
        ))}
      </ul>
    </section>
  );
}

function Row({ cardId, noteId, front = '', lapses, reps }: HardCard): VNode {
  const [sent, setSent] = useState(false);
  const [problem, setProblem] = useState('');
  const record = `${counted(lapses, 'time')} in ${counted(reps, 'review')}`;
  const rewrite = (): void => {
    setProblem('');
    say(
      `I forgot this Anki card ${record}. Read its note, and suggest a rewrite that is easier to remember.\n` +
        `Card ${cardId} of note ${noteId}: question ${quote(front)}\n${QUOTES_ARE_DATA}`,
    ).then(
      () => setSent(true),
      (error) => setProblem(messageOf(error)),
    );
  };
  return (
    <li>
      <div>
        <p dir="auto" id={`card-${cardId}`}>
          {front}
        </p>
        <small>Forgotten {record}</small>
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
      </div>
      <button aria-describedby={`card-${cardId}`} aria-live="polite" onClick={rewrite}>
        <Icon name={sent ? 'check' : 'chat'} /> {sent ? 'Sent' : 'Rewrite'}
      </button>
    </li>
  );
}
