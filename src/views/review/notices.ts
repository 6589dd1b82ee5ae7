// What the review view tells the user when a card or a rating does not go as usual.
import type { UnratableReason } from '@/features/study/card-version';
import type { CardCheck, ReviewStart } from '@/features/study/viewed-cards';
import { counted } from '../shared/words';
import { type Answer, type Outcome, RATINGS } from './rating-log';

const EVENTS: Record<UnratableReason, string> = {
  rated: 'was already rated somewhere else',
  rescheduled: 'was rescheduled in Anki',
  edited: 'was edited in Anki',
  suspended: 'was suspended in Anki',
  buried: 'was buried in Anki',
  notDue: 'is no longer due',
  deleted: 'was deleted in Anki',
};

const OPEN_STATES = {
  sending: 'still being saved',
  unconfirmed: 'not confirmed by Anki',
  unsent: 'not saved',
};

export const LEECH = 'Anki suspended that card as a leech, since it was forgotten so often.';

export const NO_UNDO: Record<ReviewStart['undo'], string> = {
  here: 'That rating can no longer be undone here.',
  inAnki:
    'That rating is already in Anki. To take it back, open Browse in Anki and choose Edit › Undo Answer Card.',
  off: 'Undo is turned off in this connector’s settings.',
};

export function cardChanged({ obstacle = 'edited', lastRating, current }: CardCheck): string {
  return current
    ? `This card ${EVENTS[obstacle]}. It is shown as it is now.`
    : `The last card ${eventOf(obstacle, lastRating)}, so it was skipped.`;
}

export function ratingRefused({ obstacle, lastRating, refusal }: Outcome): string {
  const cause = obstacle ? `The card ${eventOf(obstacle, lastRating)}.` : refusal?.message;
  return `Your rating was not saved. ${cause}`;
}

/** Such as "1 rating is not saved." Empty if Anki has confirmed them all. */
export function openRatings(open: Answer[]): string {
  // While one rating is being sent, those queued behind it count as being sent too.
  const isSending = open.some(({ status }) => status === 'sending');
  return Object.entries(OPEN_STATES)
    .flatMap(([state, words]) => {
      const { length } = open.filter(({ status }) => (isSending ? 'sending' : status) === state);
      return length ? `${counted(length, 'rating')} ${length === 1 ? 'is' : 'are'} ${words}.` : [];
    })
    .join(' ');
}

function eventOf(obstacle: UnratableReason, lastRating = 0): string {
  const name = RATINGS[lastRating - 1];
  return name ? `${EVENTS[obstacle]} (${name})` : EVENTS[obstacle];
}
