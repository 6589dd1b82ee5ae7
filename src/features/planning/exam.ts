import type { AnkiDay } from '@/anki/ports/anki-day';
import type { StudyCard } from '@/anki/ports/memory';
import type { PlanRequest } from './plan.schemas';
import type { PlannedSettings } from './planned-settings';
import type { Root } from './roots';
import type { Forecast } from './simulation';

/** A request, with what was read and forecast for it. */
export interface Exam {
  request: PlanRequest;
  today: AnkiDay;
  /** For each day before the exam, whether the user studies on it. */
  studyDays: boolean[];
  /** Finds the selected cards, suspended ones too. */
  search: string;
  cards: StudyCard[];
  suspended: number;
  /** The reviews that were due before today. */
  overdue: number;
  fsrs: boolean;
  roots: Root[];
  settings: PlannedSettings;
  forecast: Forecast;
  unseenOnTheDay: number;
  /** What the plan would take with no `minutesPerDay`, if that is too little. */
  unhurried?: Forecast;
}
