// What the review view tells the model. A card's answer is included only after the user has seen it.
import { app, say } from '../shared/host';
import { counted, quote, QUOTES_ARE_DATA } from '../shared/words';
import { openRatings } from './notices';
import { type Answer, missedIn, tallyOf } from './rating-log';
import type { Session } from './session';

const LISTED_CARDS = 20;
const LISTED_LENGTH = 200;

let lastSent = '';

/** Updates the model's context at each step, since the user may leave at any time. This uses no chat turn. */
export async function briefModel({ state: { phase, card }, log }: Session): Promise<void> {
  const { saved: answers, open } = log;
  const isOver = phase === 'finished' || phase === 'stopped';
  const text = [
    `The user ${isOver ? 'has stopped' : 'is'} studying in the Anki review view.`,
    summaryOf(answers),
    (isOver || phase === 'failed') && openRatings(open),
    card && `On screen: ${describe(card, phase === 'answer')}`,
    QUOTES_ARE_DATA,
  ]
    .filter(Boolean)
    .join('\n');
  const takesContext = app.getHostCapabilities()?.updateModelContext;
  // Context that names the card on screen must be replaced once that card is gone.
  const hasNews = card || answers.length > 0 || (takesContext && lastSent);
  // A message uses a chat turn, so it is sent only after the last rating.
  const isSettled = isOver && open.every(({ status }) => status !== 'sending');
  if (text === lastSent || !(takesContext || isSettled) || !hasNews) return;
  lastSent = text;
  try {
    if (takesContext) await app.updateModelContext({ content: [{ type: 'text', text }] });
    else await say(text);
  } catch {
    // Safe to ignore: the next update repeats everything.
    lastSent = '';
  }
}

export function askToExplain(card: Answer['card'], revealed: boolean): string {
  const request = revealed
    ? 'Explain this Anki card.'
    : 'Explain what this Anki card asks, but do not give the answer away: I have not seen it yet.';
  return `${request}\n${describe(card, revealed)}\n${QUOTES_ARE_DATA}`;
}

export function askAboutMissed(answers: Answer[]): string {
  return `Help me with the Anki cards that I missed.\n${summaryOf(answers)}\n${QUOTES_ARE_DATA}`;
}

function summaryOf(answers: Answer[]): string {
  const tally = tallyOf(answers).map(([name, count]) => `${name} ${count}`);
  const missed = missedIn(answers);
  const missedIds = new Set(missed.map(({ cardId }) => cardId));
  const known = answers.flatMap(({ card }) => (missedIds.has(card.cardId) ? [] : card.front));
  return [
    `${counted(answers.length, 'rating')} saved in Anki (${tally.join(', ')}).`,
    ...listed('Missed', missed, (card) => describe(card, true, LISTED_LENGTH)),
    ...listed('Remembered', [...new Set(known)], (front) => quote(front, LISTED_LENGTH)),
  ].join('\n');
}

function listed<T>(title: string, items: T[], line: (item: T) => string): string[] {
  if (items.length === 0) return [];
  const part = items.length > LISTED_CARDS ? ` (the last ${LISTED_CARDS} of ${items.length})` : '';
  return [`${title}${part}:`, ...items.slice(-LISTED_CARDS).map((item) => `- ${line(item)}`)];
}

function describe(card: Answer['card'], revealed: boolean, longest?: number): string {
  const answer = revealed ? `, answer ${quote(card.back, longest)}` : '';
  return `Card ${card.cardId}: question ${quote(card.front, longest)}${answer}`;
}
