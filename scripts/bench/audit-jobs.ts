import type { Job } from './jobs';

export const AUDIT_JOBS: Job[] = [
  {
    name: 'Audit the collection',
    chunks: ['"notesInfo"', 'engine.noteRows'],
    oursAlone: true,
    runs: 3,
    prepare: ({ call }) => Promise.resolve(() => call('auditNotes')),
  },
  {
    name: 'Tag tree with counts',
    oursAlone: true,
    runs: 3,
    prepare: ({ call }) => Promise.resolve(() => call('getTags', { withCounts: true })),
  },
];
