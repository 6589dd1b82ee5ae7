import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import type { CardInfo } from '@/anki/replies';
import { spread } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { AnkiDay, dayEndingAt, DEFAULT_ROLLOVER_HOUR, HOUR_MS } from './anki-day';
import {
  explains,
  fallOn,
  LIKELY_HOURS,
  nearestToRollover,
  type Probe,
  probesOf,
} from './classic/rollover';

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
  /** Cheap questions whose answers change if the user moves the rollover hour, and those answers. */
  check: () => Promise<unknown>;
  answers: unknown;
}

/** Anki's own days. They end at an hour that the user can set, and that AnkiConnect does not tell. */
@Injectable()
export class Calendar {
  private inferred?: InferredDay;
  private lastDayNumber?: number;

  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly cards: CardReader,
  ) {}

  async today(): Promise<AnkiDay> {
    if (await this.capabilities.has('statistics.getToday')) {
      const { day, nextDayAt } = await this.anki.call('statistics.getToday');
      return new AnkiDay(day, Date.parse(nextDayAt));
    }
    const last = this.inferred;
    if (!last || Date.now() >= last.until) return this.infer({ lastHour: last?.hour });
    const stillHolds = isDeepStrictEqual(await last.check(), last.answers);
    return stillHolds ? last.day : this.infer({ hasChanged: true });
  }

  /** Today in the numbering of `due`, from a review card outside any filtered deck. */
  async dayNumber({ cardId, due }: Pick<CardInfo, 'cardId' | 'due'>): Promise<number> {
    const last = this.lastDayNumber;
    if (last !== undefined && (await this.cards.matches(cardId, `prop:due=${due - last}`)))
      return last;

    // Searches compare with today, so they can close in on the card's distance from it.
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

  /** Of the rollover hours that agree with how Anki counts recent reviews, it takes the likeliest. */
  private async infer(hints: { lastHour?: number; hasChanged?: boolean }): Promise<AnkiDay> {
    const recent = await this.cards.find('rated:30');
    if (recent.length === 0) return dayEndingAt(hints.lastHour ?? DEFAULT_ROLLOVER_HOUR);
    const sample = spread(recent, SAMPLED_CARDS);
    const [logs, dayNumberQuery] = await Promise.all([
      this.cards.logs(sample),
      this.queryOnDayNumber(sample),
    ]);
    const probes = probesOf(logs);
    const look = (asked: Probe[]): Promise<[boolean[], unknown]> =>
      Promise.all([
        this.ask(asked),
        dayNumberQuery ? this.cards.find(dayNumberQuery) : this.datesWithReviews(),
      ]);
    const [replies, dayMark] = await look(probes);

    let hours = [hints.lastHour ?? DEFAULT_ROLLOVER_HOUR, ...LIKELY_HOURS].filter((hour) =>
      explains(dayEndingAt(hour), probes, replies),
    );
    // Searches cannot tell a rollover late in the evening from one after midnight. The dates can.
    const isOpen = new Set(hours.map((hour) => dayEndingAt(hour).date)).size > 1;
    if (isOpen && (hints.hasChanged || recent.length <= FEW_RECENT_CARDS)) {
      const dates = await this.datesWithReviews();
      const latest = [...logs.values()].flatMap((log) => log.slice(-1));
      hours = [...hours.filter((hour) => fallOn(dates, latest, hour)), ...hours];
    }
    const [hour = DEFAULT_ROLLOVER_HOUR] = hours;
    const day = dayEndingAt(hour);
    const until = Math.min(day.endsAt, Date.now() + KEPT_MS);
    // Each probe reads a whole day of the log, so only a few are repeated.
    const watched = nearestToRollover(probes, day);
    const answers = [watched.map((probe) => replies[probes.indexOf(probe)]), dayMark];
    this.inferred = { day, hour, until, check: () => look(watched), answers };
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
