import { type Review, ReviewType } from '@/anki/replies';
import { sum } from '@/core/lists';
import { rounded } from '@/core/numbers';

const MATURE_DAYS = 21;
const DAY_SECONDS = 86_400;

type Answers = Pick<Review, 'ease' | 'type' | 'factor' | 'lastIvl'> & { count?: number };

export function countOf(answers: readonly Answers[]): number {
  return sum(answers.map(({ count = 1 }) => count));
}

/** The share that was not answered Again; `null` of no answers. */
export function passRate(answers: readonly Answers[]): number | null {
  const passed = countOf(answers.filter(({ ease }) => ease > 1));
  return answers.length === 0 ? null : rounded(passed / countOf(answers), 4);
}

/** An answer in a filtered deck that does not reschedule. */
export function isPreview({ type, factor }: Pick<Answers, 'type' | 'factor'>): boolean {
  return type === ReviewType.filtered && factor === 0;
}

/** Whether Anki counts an answer in true retention: it came after a wait of days, and was not cramming. */
export function testsMemory({ ease, type, factor, lastIvl }: Answers): boolean {
  if (ease === 0 || isPreview({ type, factor })) return false;
  return type === ReviewType.review || leastOfItsKind(lastIvl) > 0;
}

/** All that retention asks of an interval: 0 for under a day, 1 for young, and 21 for mature. */
export function leastOfItsKind(interval: number): number {
  return interval >= MATURE_DAYS ? MATURE_DAYS : Number(interval >= 1 || interval <= -DAY_SECONDS);
}

export function trueRetention(
  answers: readonly Answers[],
): Record<'young' | 'mature' | 'overall', number | null> {
  const tests = answers.filter(testsMemory);
  return {
    young: passRate(tests.filter(({ lastIvl }) => lastIvl < MATURE_DAYS)),
    mature: passRate(tests.filter(({ lastIvl }) => lastIvl >= MATURE_DAYS)),
    overall: passRate(tests),
  };
}
