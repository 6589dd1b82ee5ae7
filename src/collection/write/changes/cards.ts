import type { CardInfo, Review } from '@/anki/replies';

/** As it is outside any filtered deck. */
export interface Schedule extends Pick<
  CardInfo,
  'type' | 'queue' | 'due' | 'interval' | 'factor' | 'reps' | 'lapses' | 'left'
> {
  /** FSRS memory and the like, in Anki's own form. Absent if it is not known. */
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

interface MayBeBuried {
  /** The card's queue on the side of the change where it is buried, which tells who buried it. */
  buriedQueue?: number;
}

interface MayLeaveFilter {
  /** The change takes the card out of a filtered deck. */
  borrowed?: true;
}

export type SuspensionChange = CardChange<'suspension', boolean> & MayBeBuried;
export type BurialChange = CardChange<'burial', boolean> & MayBeBuried;
export type FlagChange = CardChange<'flag', number>;
/** From one deck to another, by name. */
export type CardMove = CardChange<'move', string> & MayLeaveFilter;
/** The values are set as they are. */
export interface ScheduleChange extends CardChange<'schedule', Schedule>, MayLeaveFilter {
  /** Rows of the card's log that go or come with it. Only the engine can do that. */
  removeReviews?: Review[];
  addReviews?: Review[];
}

/** Anki works out the values. Afterwards this gives way to a `schedule` change. */
export interface Rescheduling extends MayLeaveFilter {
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
