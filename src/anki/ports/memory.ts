import type { StudyRow, StudyRows } from '../client/actions/memory';
import { CardType, type Review, ReviewType } from '../client/actions/replies';
import type { AnkiDay } from './anki-day';
import { Port } from './port';
import { FIRST_TIMESTAMP, isBuried } from './schedules';

/** The type of a log row that a reset or a new due date wrote. */
const MANUAL = 4;

export type LogRow = Pick<Review, 'id' | 'ease' | 'type' | 'ivl' | 'factor'>;

export interface MemoryState {
  stability: number;
  difficulty: number;
}

/** A card as a forecast needs it. One in a filtered deck is read as if it had gone home. */
export interface StudyCard {
  cardId: number;
  deckId: number;
  type: number;
  /** Days from today. For a new card, its place in line. */
  due: number;
  interval: number;
  factor: number;
  /** The learning steps that it has yet to pass. */
  stepsLeft: number;
  isBuried: boolean;
  isBorrowed: boolean;
  lastReviewAt?: number;
  /** As Anki holds it. Without it, `log` is there to be replayed. */
  memory?: MemoryState;
  log: () => LogRow[];
}

export interface StudyState extends Omit<StudyRows, 'rows' | 'dayNumber'> {
  /** Oldest first. */
  cards: StudyCard[];
}

export abstract class MemoryPort extends Port {
  /** The cards of a search that finds no suspended ones. A card due in `days` or more may be given as due in `days`. */
  abstract studyState(query: string, today: AnkiDay, days: number): Promise<StudyState>;
}

/** An answer that counts for scheduling: neither a manual change nor a preview in a filtered deck. */
export function isAnswer({ ease, type, factor }: LogRow): boolean {
  return ease >= 1 && ease <= 4 && !(type === ReviewType.filtered && factor === 0);
}

export function isReset({ ease, type, factor }: LogRow): boolean {
  return ease === 0 && type === MANUAL && factor === 0;
}

export function studyStateOf(
  { rows, dayNumber, ...settings }: StudyRows,
  today: AnkiDay,
): StudyState {
  const daysUntil = (due: number): number =>
    due > FIRST_TIMESTAMP ? -today.daysSince(due * 1000) : due - dayNumber;
  const cardOf = (row: StudyRow): StudyCard => {
    const [cardId, deckId, type, queue, due, interval, factor, left, isBorrowed, ...rest] = row;
    const [stability, difficulty, lastReviewAt, log] = rest;
    return {
      cardId,
      deckId,
      type,
      due: type === CardType.new ? due : daysUntil(due),
      interval,
      factor,
      // Older versions of Anki kept another count in the thousands.
      stepsLeft: left % 1000,
      isBuried: isBuried({ queue }),
      isBorrowed: isBorrowed !== 0,
      lastReviewAt: lastReviewAt ?? undefined,
      memory: stability && difficulty ? withinBounds({ stability, difficulty }) : undefined,
      log: () => parseLog(log ?? ''),
    };
  };
  return { ...settings, cards: rows.map(cardOf) };
}

/** An add-on may have stored values that FSRS refuses. */
function withinBounds({ stability, difficulty }: MemoryState): MemoryState {
  return {
    stability: Math.max(stability, 0.001),
    difficulty: Math.min(Math.max(difficulty, 1), 10),
  };
}

function parseLog(text: string): LogRow[] {
  const values = JSON.parse(`[${text}]`) as number[];
  const log: LogRow[] = [];
  for (let at = 0; at < values.length; at += 5) {
    const [id, ease, type] = [values[at], values[at + 1], values[at + 2]];
    log.push({ id, ease, type, ivl: values[at + 3], factor: values[at + 4] } as LogRow);
  }
  return log.sort((a, b) => a.id - b.id);
}
