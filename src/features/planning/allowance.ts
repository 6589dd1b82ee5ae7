import type { Settings, StudyDeck } from './deck-limits';

/** What one deck's daily limits still allow in a simulation, and when they were in the way. */
export class Allowance {
  /** The days on which each limit kept a card back. */
  readonly blockedDays = { newPerDay: new Set<number>(), reviewsPerDay: new Set<number>() };
  /** The most cards that counted against the review limit on one day. */
  busiestDay = 0;
  /** Whether some of the deck's cards are still unseen on the day of the exam. */
  leavesUnseen = false;
  private day = 0;
  private limits = { newPerDay: 0, reviewsPerDay: 0 };
  private used = { newPerDay: 0, reviewsPerDay: 0 };
  private isBlocked = { newPerDay: false, reviewsPerDay: false };

  constructor(
    private readonly deck: StudyDeck,
    private readonly settings: Settings,
    readonly newIgnoresReviewLimit: boolean,
  ) {}

  startDay(day: number): void {
    const { todayOnly, studiedToday } = this.deck;
    const { new: newPerDay, reviews } = day === 0 ? studiedToday : { new: 0, reviews: 0 };
    this.day = day;
    this.limits = { ...this.settings, ...(day === 0 && todayOnly) };
    this.used = {
      newPerDay,
      reviewsPerDay: reviews + (this.newIgnoresReviewLimit ? 0 : newPerDay),
    };
    this.isBlocked = { newPerDay: false, reviewsPerDay: false };
  }

  /** Notes which limit is in the way, if one is. */
  allows(isNew: boolean): boolean {
    const { used, limits } = this;
    if (isNew && used.newPerDay >= limits.newPerDay) return this.block('newPerDay');
    if (isNew && this.newIgnoresReviewLimit) return true;
    return used.reviewsPerDay < limits.reviewsPerDay || this.block('reviewsPerDay');
  }

  take(isNew: boolean): void {
    if (isNew) this.used.newPerDay++;
    if (isNew && this.newIgnoresReviewLimit) return;
    this.busiestDay = Math.max(this.busiestDay, ++this.used.reviewsPerDay);
  }

  private block(limit: keyof Allowance['limits']): false {
    if (!this.isBlocked[limit]) this.blockedDays[limit].add(this.day);
    this.isBlocked[limit] = true;
    return false;
  }
}
