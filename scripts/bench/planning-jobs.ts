import { dateAfter } from '../support/dates';
import type { Job } from './jobs';

/** At 50,000 notes it has over 30,000 cards, with its subdecks. */
const DECK = 'Languages';
const DAYS = 180;

function examPlan(name: string, options?: object): Job {
  const date = dateAfter(DAYS);
  return {
    name,
    oursAlone: true,
    runs: 3,
    prepare: ({ call }) =>
      Promise.resolve(() => call('planExam', { deck: DECK, date, ...options })),
  };
}

export const PLANNING_JOBS: Job[] = [
  examPlan('Exam plan for 180 days'),
  // No review limit keeps the simulation's work down.
  examPlan('Exam plan for 180 days, every card in time', { newPerDay: 60 }),
];
