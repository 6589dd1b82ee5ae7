import { type CardInfo, CardQueue, CardType } from '../client/actions/replies';

export const CARD_STATES = [
  'new',
  'learning',
  'review',
  'relearning',
  'suspended',
  'buried',
] as const;
export type CardState = (typeof CARD_STATES)[number];

/** A search for the reviews that are due today or earlier, whatever the daily limits. */
export const REVIEWS_DUE = 'is:review -is:learn prop:due<=0';

/** In the order of Anki's numbers. */
export const FLAGS = [
  'none',
  'red',
  'orange',
  'green',
  'blue',
  'pink',
  'turquoise',
  'purple',
] as const;

/** How far a card has come, whether or not it is set aside. */
export function stageOf({ type }: Pick<CardInfo, 'type'>): keyof typeof CardType {
  return (Object.keys(CardType) as (keyof typeof CardType)[])[type] ?? 'new';
}

export function stateOf(card: Pick<CardInfo, 'type' | 'queue'>): CardState {
  if (card.queue === CardQueue.suspended) return 'suspended';
  return card.queue < 0 ? 'buried' : stageOf(card);
}
