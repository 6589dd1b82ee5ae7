export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
export const DEFAULT_ROLLOVER_HOUR = 4;

/** Today, as Anki counts it. */
export class AnkiDay {
  constructor(
    /** `YYYY-MM-DD`. */
    readonly date: string,
    readonly endsAt: number,
  ) {}

  /** The date this many days later. */
  plus(days: number): string {
    return new Date(Date.parse(this.date) + days * DAY_MS).toISOString().slice(0, 10);
  }

  /** 0 for a time of today. Like Anki, it counts back in steps of 24 hours, whatever the clocks did. */
  daysSince(time: number): number {
    return Math.floor((this.endsAt - 1 - time) / DAY_MS);
  }
}

/** Today, if days roll over at this local hour. */
export function dayEndingAt(hour: number, now = new Date()): AnkiDay {
  const year = now.getFullYear();
  const month = now.getMonth();
  const day = now.getDate() - (now.getHours() < hour ? 1 : 0);
  const date = new Date(Date.UTC(year, month, day)).toISOString().slice(0, 10);
  return new AnkiDay(date, new Date(year, month, day + 1, hour).getTime());
}
