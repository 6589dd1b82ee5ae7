import type { CardInfo } from '@/anki/replies';

/** As it is outside any filtered deck. */
export interface Schedule extends Pick<
  CardInfo,
  'type' | 'queue' | 'due' | 'interval' | 'factor' | 'reps' | 'lapses' | 'left'
> {
  /** FSRS memory and the like, in Anki's own form. Only the engine tells it. */
  data?: string;
}

export interface DueRange {
  from: number;
  to: number;
  /** The interval becomes the number of days too. */
  setInterval: boolean;
}

interface CardChange<Kind, Value> {
  kind: Kind;
  cardId: number;
  before: Value;
  after: Value;
}

export type SuspensionChange = CardChange<'suspension', boolean>;
export type BurialChange = CardChange<'burial', boolean>;
export type FlagChange = CardChange<'flag', number>;
/** From one deck to another, by name. */
export type CardMove = CardChange<'move', string>;
/** The values are set as they are. */
export type ScheduleChange = CardChange<'schedule', Schedule>;

/** Anki works out the values. Afterwards this gives way to a `schedule` change. */
export interface Rescheduling {
  kind: 'rescheduling';
  cardId: number;
  before: Schedule;
  after: 'new' | DueRange;
}

export interface RatingChange {
  kind: 'rating';
  cardId: number;
  before: { reviewIds: number[]; reps?: number };
  /** `milliseconds` is the time that the user took, if it is known. */
  after: { rating: number; milliseconds?: number };
  /** Known afterwards. */
  reviewId?: number;
}

export interface RatingRemoval {
  kind: 'ratingRemoval';
  cardId: number;
  before: { rating: number; milliseconds?: number; reviewId: number };
  after: null;
}
