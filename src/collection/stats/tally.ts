import type { ResultOf } from '@/anki/actions';
import type { Deck, DeckTree } from '../decks/deck-tree';
import type { Histogram } from './distribution';

/** A deck and its subdecks, or all decks, with the cards that filtered decks have borrowed from them. */
export interface Scope {
  tree: DeckTree;
  decks: Deck[];
  /** The same as a search term. Empty for all decks. */
  query: string;
}

export type States = Record<'new' | 'learning' | 'review' | 'suspended' | 'buried', number>;

/** Factors (ease in thousandths) and intervals are those of review and relearning cards. */
export interface CardTally {
  states: States;
  factors: Histogram;
  intervals: Histogram;
  /** The histograms are right at the edges that were asked for and at their ends, and close in between. */
  estimated?: boolean;
}

export interface Edges {
  factors: number[];
  intervals: number[];
}

/** `count` alike rows of the review log, which took `time` in all. */
export type ReviewGroup = ResultOf<'engine.tallyReviews'>[number];
