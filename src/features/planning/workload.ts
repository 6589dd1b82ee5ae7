import type { AnkiDay } from '@/anki/ports/anki-day';
import { sum } from '@/core/lists';
import { rounded } from '@/core/numbers';
import type { Plan } from './plan.schemas';
import type { DayForecast } from './simulation';

const WEEK = 7;
/** Up to this many days are listed one by one. */
const ALL_LISTED = 14;
/** Else a week of single days, then this many weeks, and the rest in this many rows of whole weeks. */
const ROWS = { weeks: 7, rest: 5 };

export function totalOf(days: DayForecast[], divisor = 1): Plan['total'] {
  const total = (key: keyof DayForecast): number => sum(days.map((day) => day[key])) / divisor;
  const minutes = total('seconds') / 60;
  return {
    new: Math.round(total('new')),
    reviews: Math.round(total('reviews')),
    minutes: rounded(minutes, minutes < 10 ? 1 : 0),
  };
}

/** Near days one by one, and far ones as daily averages. */
export function rowsOf(days: DayForecast[], today: AnkiDay): Plan['perDay'] {
  const weeksEnd = WEEK * (1 + ROWS.weeks);
  const spanAt = (day: number): number => {
    if (day < WEEK || days.length <= ALL_LISTED) return 1;
    return day < weeksEnd ? WEEK : WEEK * Math.ceil((days.length - weeksEnd) / ROWS.rest / WEEK);
  };
  const rows: Plan['perDay'] = [];
  for (let day = 0; day < days.length; day += spanAt(day)) {
    const span = days.slice(day, day + spanAt(day));
    const averageOfDays = span.length > 1 ? span.length : undefined;
    rows.push({ date: today.plus(day), averageOfDays, ...totalOf(span, span.length) });
  }
  return rows;
}
