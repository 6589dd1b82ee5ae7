import type { Review } from '@/anki/client/actions/replies';
import { countsForRetention, MATURE_DAYS } from '@/anki/ports/stats';
import { sum } from '@/core/lists';
import { rounded } from '@/core/numbers';

type Answers = Pick<Review, 'ease' | 'type' | 'factor' | 'lastIvl'> & { count?: number };

export function countOf(answers: readonly Answers[]): number {
  return sum(answers.map(({ count = 1 }) => count));
}

/** The share of answers that were not Again, or `null` if there are none. */
export function passRate(answers: readonly Answers[]): number | null {
  const passed = countOf(answers.filter(({ ease }) => ease > 1));
  return answers.length === 0 ? null : rounded(passed / countOf(answers), 4);
}

export function trueRetention(
  answers: readonly Answers[],
): Record<'young' | 'mature' | 'overall', number | null> {
  const tests = answers.filter(countsForRetention);
  return {
    young: passRate(tests.filter(({ lastIvl }) => lastIvl < MATURE_DAYS)),
    mature: passRate(tests.filter(({ lastIvl }) => lastIvl >= MATURE_DAYS)),
    overall: passRate(tests),
  };
}
