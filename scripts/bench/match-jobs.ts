import type { Job } from './jobs';

const SUBJECTS = ['glacier', 'enzyme', 'comet', 'treaty', 'volcano', 'orchard'];
const ASPECTS = [
  'the origin and growth',
  'common kinds',
  'how to measure the size',
  'the history and decline',
  'what water and salt do to the surface',
];
const topics = SUBJECTS.flatMap((subject) => ASPECTS.map((aspect) => `${aspect} of a ${subject}`));

const prepare: Job['prepare'] = ({ call }) => Promise.resolve(() => call('matchNotes', { topics }));

export const FIRST_MATCH: Job = {
  name: 'Match 30 topics, first call',
  oursAlone: true,
  runs: 1,
  prepare,
};
export const LATER_MATCH: Job = {
  name: 'Match 30 topics, later call',
  oursAlone: true,
  runs: 3,
  prepare,
};

/** They leave the server indexing, so they go last. `matching.ts` measures what takes a restart. */
export const MATCH_JOBS: Job[] = [FIRST_MATCH, LATER_MATCH];
