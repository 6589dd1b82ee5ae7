import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import type { CardInfo } from '@/anki/replies';
import { spread } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { AnkiDay, dayEndingAt, DEFAULT_ROLLOVER_HOUR, HOUR_MS } from './anki-day';

const KEPT_MS = HOUR_MS;
const SAMPLED_CARDS = 100;
const PROBES_PER_ROUND = 44;
/** A little over Anki's longest interval. */
const FURTHEST_DAYS = 40_000;

/** Anki's own days. They end at an hour that the user can set, and that AnkiConnect does not tell. */
@Injectable()
export class Calendar {
  private kept?: { day: AnkiDay; until: number };
  private lastDayNumber?: number;

  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly cards: CardReader,
  ) {}

  async today(): Promise<AnkiDay> {
    if (this.kept && Date.now() < this.kept.until) return this.kept.day;
    const tells = await this.capabilities.has('statistics.getToday');
    const day = await (tells ? this.ask() : this.infer());
    this.kept = { day, until: Math.min(day.endsAt, Date.now() + KEPT_MS) };
    return day;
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

  private async ask(): Promise<AnkiDay> {
    const { day, nextDayAt } = await this.anki.call('statistics.getToday');
    return new AnkiDay(day, Date.parse(nextDayAt));
  }

  /**
   * Asks on which day Anki counts a past review from each hour of the clock, and keeps the
   * rollover hours that agree. Of those it takes the nearest to Anki's default.
   */
  private async infer(): Promise<AnkiDay> {
    const usual = dayEndingAt(DEFAULT_ROLLOVER_HOUR);
    const sample = spread(await this.cards.find('rated:30'), SAMPLED_CARDS);
    const logOf = await this.cards.reviews(sample);

    const byHour = new Map<number, { cardId: number; times: number[]; daysAgo: number }>();
    for (const cardId of sample) {
      const times = logOf(cardId).flatMap(({ id, ease }) => (ease > 0 ? id : []));
      for (const time of times) {
        const daysAgo = usual.daysSince(time);
        const hour = Math.floor((usual.endsAt - 1 - time) / HOUR_MS) % 24;
        // A second review of the card around that day would blur the answer.
        const alone = times.every((t) => t === time || Math.abs(usual.daysSince(t) - daysAgo) > 1);
        if (daysAgo >= 0 && (alone || !byHour.has(hour)))
          byHour.set(hour, { cardId, times, daysAgo });
      }
    }
    const probes = [...byHour.values()];
    const hits = await Promise.all(
      probes.map(({ cardId, daysAgo }) => this.cards.matches(cardId, `prop:rated=${-daysAgo}`)),
    );

    const fits = (day: AnkiDay): boolean =>
      probes.every(
        ({ times, daysAgo }, i) => times.some((t) => day.daysSince(t) === daysAgo) === hits[i],
      );
    const nearestFirst = Array.from({ length: 24 }, (_, i) => (i % 2 ? (i + 1) / 2 : -i / 2));
    const candidates = nearestFirst.map((shift) =>
      dayEndingAt((DEFAULT_ROLLOVER_HOUR + shift + 24) % 24),
    );
    return candidates.find(fits) ?? usual;
  }
}
