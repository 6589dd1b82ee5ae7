import {
  areaY,
  axisX,
  axisY,
  cell,
  dot,
  gridY,
  lineY,
  type Markish,
  plot,
  rectY,
  text,
} from '@observablehq/plot';
import type { PlanDay } from '@/features/planning/plan.schemas';
import type { PastYear } from '@/features/stats/study-history';
import { counted, percent } from '../shared/words';

type Day = PastYear['days'][number];
type Week = PastYear['weeks'][number];

const DAY_MS = 86_400_000;
const YEAR_WEEKS = 53;
const SMALLEST_CELL = 9;
const CALENDAR_MARGINS = { marginTop: 18, marginRight: 0, marginBottom: 0, marginLeft: 30 };
const WEEKDAYS = ['Mon', '', 'Wed', '', 'Fri', '', ''];
const SHADES = [30, 52, 76, 100].map(
  (share) => `color-mix(in srgb, var(--green) ${share}%, var(--page))`,
);
const FRAME = { height: 150, marginTop: 10, marginRight: 8, marginBottom: 22, marginLeft: 36 };
const AXIS = { tickSize: 0, tickPadding: 8, label: null };

// Anki's days are plain dates, which parse as UTC.
const dateOf = ({ date }: { date: string }): Date => new Date(date);
const format = (date: Date | string, parts: Intl.DateTimeFormatOptions): string =>
  new Date(date).toLocaleDateString('en', { timeZone: 'UTC', ...parts });

export const dayLabel = (date: string): string => format(date, { dateStyle: 'medium' });

/** The year up to today, wrapped into rows to fit the width. Each shade is a quartile of the days with reviews. */
export function calendar(days: Day[], width: number): Element {
  const room = width - CALENDAR_MARGINS.marginLeft;
  const thisWeek = ((dateOf(days.at(-1) as Day).getUTCDay() + 6) % 7) + 1;
  const year = days.slice(-(YEAR_WEEKS - 1) * 7 - thisWeek);
  const bands = Math.ceil((YEAR_WEEKS * SMALLEST_CELL) / Math.max(room, 100));
  const weeks = Math.ceil(YEAR_WEEKS / bands);
  const counts = days.flatMap(({ count }) => count || []).sort((a, b) => a - b);
  const shade = ({ count }: Day): string =>
    SHADES[Math.ceil(((counts.lastIndexOf(count) + 1) / counts.length) * SHADES.length) - 1] ??
    'var(--empty)';

  const whole = document.createElement('div');
  for (let start = 0; start < year.length; start += weeks * 7)
    whole.append(calendarBand(year.slice(start, start + weeks * 7), weeks, width, shade));
  return whole;
}

function calendarBand(
  days: Day[],
  weeks: number,
  width: number,
  shade: (day: Day) => string,
): Element {
  const { marginLeft, marginTop } = CALENDAR_MARGINS;
  const shown = days.map((day, index) => ({
    ...day,
    week: Math.floor(index / 7),
    weekday: index % 7,
  }));
  return plot({
    ...CALENDAR_MARGINS,
    width,
    height: ((width - marginLeft) / weeks) * 7 + marginTop,
    x: {
      axis: null,
      domain: Array.from({ length: weeks }, (_, week) => week),
      padding: 0.18,
      round: false,
    },
    y: { padding: 0.18, round: false },
    color: { type: 'identity' },
    marks: [
      axisY({ ...AXIS, tickPadding: 4, tickFormat: (day: number) => WEEKDAYS[day] }),
      text(
        shown.filter(({ date }) => date.endsWith('-01')),
        {
          x: 'week',
          text: ({ date }: Day) => format(date, { month: 'short' }),
          frameAnchor: 'top',
          textAnchor: 'start',
          dx: -5,
          dy: -15,
        },
      ),
      cell(shown, {
        x: 'week',
        y: 'weekday',
        fill: shade,
        rx: 2.5,
        title: ({ date, count }: Day) => `${dayLabel(date)}\n${counted(count, 'review')}`,
        tip: true,
      }),
    ],
  });
}

export function dayBars(days: Day[], width: number, label: (count: number) => string): Element {
  const most = Math.max(...days.map(({ count }) => count));
  const ticks = Math.min(Math.ceil(most), 4);
  const gap = width / days.length > 6 ? 1 : 0;
  return plot({
    ...FRAME,
    width,
    y: { nice: ticks },
    marks: [
      gridY({ ticks }),
      axisY({ ...AXIS, ticks, tickFormat: '~s' }),
      dateAxis(days),
      rectY(days, {
        x1: dateOf,
        x2: (day: Day) => new Date(dateOf(day).getTime() + DAY_MS),
        y: 'count',
        fill: 'var(--blue)',
        insetLeft: gap,
        insetRight: gap,
        ry2: gap * 2,
        title: ({ date, count }: Day) => `${dayLabel(date)}\n${label(count)}`,
        tip: 'x',
      }),
    ],
  });
}

export function retentionLine(weeks: Week[], width: number): Element {
  const floor = floorOf(weeks.map(({ retention }) => retention));
  const line = { x: dateOf, y: 'retention', curve: 'monotone-x' } as const;
  return percentPlot(weeks, floor, width, [
    areaY(weeks, { ...line, y1: floor, y2: 'retention', fill: 'var(--green)', fillOpacity: 0.1 }),
    lineY(weeks, {
      ...line,
      stroke: 'var(--green)',
      strokeWidth: 2,
      title: ({ date, retention, count }: Week) =>
        `Week to ${dayLabel(date)}\n${percent(retention)} of ${counted(count, 'review')}`,
      tip: 'x',
    }),
    dot(weeks.slice(-1), { ...line, fill: 'var(--green)', r: 3.5 }),
  ]);
}

export function recallLines(days: PlanDay[], width: number): Element {
  const planned = { x: dateOf, y: 'recall' } as const;
  const stopped = { x: dateOf, y: 'recallIfStopped' } as const;
  return percentPlot(days, floorOf(days.map((day) => day.recallIfStopped)), width, [
    areaY(days, {
      x: dateOf,
      y1: stopped.y,
      y2: planned.y,
      fill: 'var(--green)',
      fillOpacity: 0.1,
    }),
    lineY(days, { ...stopped, stroke: 'var(--amber)', strokeWidth: 2, strokeDasharray: '4 4' }),
    lineY(days, {
      ...planned,
      stroke: 'var(--green)',
      strokeWidth: 2,
      title: ({ date, recall, recallIfStopped }: PlanDay) =>
        `${dayLabel(date)}\n${percent(recall)} with the plan\n${percent(recallIfStopped)} without study`,
      tip: 'x',
    }),
    dot(days.slice(-1), { ...stopped, fill: 'var(--amber)', r: 3.5 }),
    dot(days.slice(-1), { ...planned, fill: 'var(--green)', r: 3.5 }),
  ]);
}

/** The tenth below the lowest share, and at most 80%. */
const floorOf = (shares: number[]): number => Math.floor(Math.min(0.8, ...shares) * 10) / 10;

function percentPlot(
  items: { date: string }[],
  floor: number,
  width: number,
  marks: Markish[],
): Element {
  return plot({
    ...FRAME,
    width,
    y: { domain: [floor, 1] },
    marks: [
      gridY({ ticks: 3 }),
      axisY({ ...AXIS, ticks: 3, tickFormat: percent }),
      dateAxis(items),
      marks,
    ],
  });
}

/** Up to four of the chart's own dates, so that no label falls between days. */
function dateAxis(items: { date: string }[]): ReturnType<typeof axisX> {
  const stride = Math.ceil(items.length / 4);
  return axisX(items.filter((_, index) => index % stride === 0).map(dateOf), {
    ...AXIS,
    tickFormat: (date: Date) => format(date, { month: 'short', day: 'numeric' }),
  });
}
