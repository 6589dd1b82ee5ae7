import { isDeepStrictEqual } from 'node:util';
import { spread } from '@/core/lists';
import type { CardInfo } from '../client/actions/replies';
import type { AnkiClient } from '../client/client';
import { type AnkiDay, dayEndingAt, DEFAULT_ROLLOVER_HOUR, HOUR_MS } from '../ports/anki-day';
import type { CardPort } from '../ports/cards';
import {
  matchesAnswers,
  fallOnDates,
  LIKELY_HOURS,
  nearestToRollover,
  type Probe,
  buildProbes,
} from './rollover';

const KEPT_MS = HOUR_MS;
const SAMPLED_CARDS = 100;
/** Listing the dates with reviews freezes Anki for most of a second in a large collection. */
const FEW_RECENT_CARDS = 1000;
const PROBES_PER_ROUND = 44;
/** A little over Anki's longest interval. */
const FURTHEST_DAYS = 40_000;

interface InferredDay {
  day: AnkiDay;
  hour: number;
  until: number;
  /** Cheap searches whose results change if the user changes the rollover hour, and their last results. */
  check: () => Promise<unknown>;
  answers: unknown;
}

/** Works out Anki's current day. It ends at the rollover hour, a user setting that AnkiConnect does not report. */
export class Calendar {
  private inferred?: InferredDay;
  private lastDayNumber?: number;

  constructor(
    private readonly anki: AnkiClient,

    private readonly cards: CardPort,
  ) {}

  async today(): Promise<AnkiDay> {
    const last = this.inferred;
    if (!last || Date.now() >= last.until) return this.infer({ lastHour: last?.hour });
    const isUnchanged = isDeepStrictEqual(await last.check(), last.answers);
    return isUnchanged ? last.day : this.infer({ hasChanged: true });
  }

  /** Today's day number, as used in `due`. Derived from a review card that is not in a filtered deck. */
  async dayNumber({ cardId, due }: Pick<CardInfo, 'cardId' | 'due'>): Promise<number> {
    const last = this.lastDayNumber;
    if (last !== undefined && (await this.cards.matches(cardId, `prop:due=${due - last}`)))
      return last;

    // `prop:due` counts days from today, so repeated searches can narrow down the card's offset.
    let [low, high] = [-FURTHEST_DAYS, FURTHEST_DAYS];
    while (low < high) {
      const step = Math.ceil((high - low) / PROBES_PER_ROUND);
      const marks = Array.from(
        { length: Math.ceil((high - low) / step) },
        (_, i) => low + i * step,
      );
      const within = await Promise.all(
        marks.map((days) => this.cards.matches(cardId, `prop:due<=${days}`)),
      );
      high = marks[within.indexOf(true)] ?? high;
      low = (marks[within.lastIndexOf(false)] ?? low - 1) + 1;
    }
    return (this.lastDayNumber = due - low);
  }

  /** Picks the likeliest rollover hour that agrees with the days that Anki assigns to recent reviews. */
  private async infer(hints: { lastHour?: number; hasChanged?: boolean }): Promise<AnkiDay> {
    const recent = await this.cards.find('rated:30');
    if (recent.length === 0) return dayEndingAt(hints.lastHour ?? DEFAULT_ROLLOVER_HOUR);
    const sample = spread(recent, SAMPLED_CARDS);
    const [logs, dayNumberQuery] = await Promise.all([
      this.cards.logs(sample),
      this.queryOnDayNumber(sample),
    ]);
    const probes = buildProbes(logs);
    const runProbes = (asked: Probe[]): Promise<[boolean[], unknown]> =>
      Promise.all([
        this.ask(asked),
        dayNumberQuery ? this.cards.find(dayNumberQuery) : this.datesWithReviews(),
      ]);
    const [replies, dayMark] = await runProbes(probes);

    let hours = [hints.lastHour ?? DEFAULT_ROLLOVER_HOUR, ...LIKELY_HOURS].filter((hour) =>
      matchesAnswers(dayEndingAt(hour), probes, replies),
    );
    // Searches cannot tell a rollover late in the evening from one after midnight. The dates can.
    const isAmbiguous = new Set(hours.map((hour) => dayEndingAt(hour).date)).size > 1;
    if (isAmbiguous && (hints.hasChanged || recent.length <= FEW_RECENT_CARDS)) {
      const dates = await this.datesWithReviews();
      const latest = [...logs.values()].flatMap((log) => log.slice(-1));
      hours = [...hours.filter((hour) => fallOnDates(dates, latest, hour)), ...hours];
    }
    const [hour = DEFAULT_ROLLOVER_HOUR] = hours;
    const day = dayEndingAt(hour);
    const until = Math.min(day.endsAt, Date.now() + KEPT_MS);
    // Each probe reads a whole day of the log, so only a few are repeated.
    const watched = nearestToRollover(probes, day);
    const answers = [watched.map((probe) => replies[probes.indexOf(probe)]), dayMark];
    this.inferred = { day, hour, until, check: () => runProbes(watched), answers };
    return day;
  }

  private ask(probes: Probe[]): Promise<boolean[]> {
    return Promise.all(
      probes.map(({ cardId, daysAgo }) => this.cards.matches(cardId, `prop:rated=${-daysAgo}`)),
    );
  }

  /** A search that finds one of these cards for as long as Anki's day number stays as it is. */
  private async queryOnDayNumber(cardIds: number[]): Promise<string | undefined> {
    const [cardId] = await this.cards.among(cardIds, 'prop:due>1 -is:learn -deck:filtered');
    const [card] = await this.cards.read(cardId ? [cardId] : []);
    const today = card && (await this.dayNumber(card));
    // Day 0 also stands for the day before it.
    return today ? `cid:${cardId} prop:due=${card.due - today}` : undefined;
  }

  private async datesWithReviews(): Promise<string[]> {
    return (await this.anki.call('getNumCardsReviewedByDay')).map(([date]) => date);
  }
}
