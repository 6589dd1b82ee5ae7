import type { CallTool } from '../support/client';
import { dateAfter } from '../support/dates';
import { AUDIT_JOBS } from './audit-jobs';
import { CARD_JOBS } from './card-jobs';
import { DOCUMENT_JOBS } from './document-jobs';
import { FOLDER_JOBS } from './folder-jobs';
import { MATCH_JOBS } from './match-jobs';
import { OCCLUSION_JOBS } from './occlusion-jobs';
import { PLANNING_JOBS } from './planning-jobs';

interface Servers {
  /** Calls the server that is timed. */
  call: CallTool;
  /** Calls our server, for work that is not timed. */
  help: CallTool;
  isOurs: boolean;
}

export interface Job {
  name: string;
  /** Requests that hold one of these texts are the chunks of its bulk work. */
  chunks?: string[];
  /** The other server has no such tool. */
  oursAlone?: boolean;
  /** The same work in `engine/tools/library_jobs.py`, if Anki's library has a way to do it. */
  inLibrary?: string;
  /** At most this many, for a job that takes long. */
  runs?: number;
  /** It takes only a few of AnkiConnect's polls. */
  isShort?: boolean;
  /** Untimed. Gives the work to time. */
  prepare(servers: Servers): Promise<() => Promise<unknown>>;
  cleanUp?(help: CallTool): Promise<unknown>;
}

const DECK = 'Benchmark';
const TARGET = { deckName: DECK, modelName: 'Basic' };
const ADDING = ['"addNote"', 'dupe:', 'engine.addNotes', 'engine.findTwins'];

const numbers = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const newNotes = (count: number): object[] =>
  numbers(count).map((i) => ({
    fields: { Front: `benchmark question ${i}`, Back: `answer ${i}` },
  }));
const cleanUp = (help: CallTool): Promise<unknown> =>
  help('deleteNotes', { query: `deck:${DECK}`, confirmDeletion: true });

function oneCall(name: string, tool: string, args?: object, more?: Partial<Job>): Job {
  return { name, prepare: ({ call }) => Promise.resolve(() => call(tool, args)), ...more };
}

async function someNotes(help: CallTool, query: string, limit: number): Promise<number[]> {
  return (await help<{ noteIds: number[] }>('findNotes', { query, limit })).noteIds;
}

export const JOBS: Job[] = [
  oneCall(
    'Deck list with counts',
    'listDecks',
    { includeStats: true },
    { inLibrary: 'deck_list', isShort: true },
  ),
  oneCall('Search', 'findNotes', { query: 'is:review' }, { inLibrary: 'search', isShort: true }),
  {
    name: 'Deck statistics',
    inLibrary: 'deck_statistics',
    async prepare({ call, help }) {
      type Listed = { decks: { name: string; stats: { total_cards: number } }[] };
      const { decks } = await help<Listed>('listDecks', { includeStats: true });
      const [largest] = decks.sort((a, b) => b.stats.total_cards - a.stats.total_cards);
      return () => call('deckStats', { deck: largest?.name });
    },
  },
  oneCall('Collection statistics', 'collection_stats', {}, { inLibrary: 'collection_statistics' }),
  oneCall(
    '30 days of reviews',
    'review_stats',
    { start_date: dateAfter(-29) },
    { inLibrary: 'reviews' },
  ),
  oneCall('Study report', 'studyReport', {}, { oursAlone: true }),
  oneCall(
    "A quiz's first card",
    'get_due_cards',
    { limit: 1 },
    { inLibrary: 'first_card', isShort: true },
  ),
  {
    name: 'A later card: show, reveal, rate',
    inLibrary: 'later_card',
    isShort: true,
    async prepare({ call, help, isOurs }) {
      const due = await (isOurs ? call : help)<{ cards: { cardId: number }[] }>('get_due_cards', {
        limit: 1,
      });
      const card_id = due.cards[0]?.cardId;
      return async () => {
        // Our rating brings the next question along.
        if (!isOurs) await call('present_card', { card_id });
        await call('present_card', { card_id, show_answer: true });
        await call('rate_card', { card_id, rating: 3, ...(isOurs && { next: true }) });
      };
    },
  },
  {
    name: 'Add 100 notes',
    inLibrary: 'add_notes',
    chunks: ADDING,
    async prepare({ call, help }) {
      await help('createDeck', { deckName: DECK });
      return () => call('addNotes', { ...TARGET, notes: newNotes(100) });
    },
    // AnkiConnect puts the other server's notes in Default.
    cleanUp: (help) =>
      help('deleteNotes', { query: 'added:1 "benchmark question"', confirmDeletion: true }),
  },
  {
    name: 'Edit 100 notes',
    inLibrary: 'edit_notes',
    chunks: ['"updateNoteFields"', 'engine.updateNotes'],
    async prepare({ call, help, isOurs }) {
      await help('addNotes', { ...TARGET, createDeck: true, notes: newNotes(100) });
      const notes = (await someNotes(help, `deck:${DECK}`, 100)).map((id) => ({
        id,
        fields: { Back: 'edited' },
      }));
      return async () => {
        if (isOurs) await call('updateNotes', { notes });
        else for (const note of notes) await call('updateNoteFields', { note });
      };
    },
    // Another server has edited the notes, so deleting them would be a conflict.
    cleanUp: (help) => help('undoChange', { force: true }),
  },
  {
    name: '50 reads at once',
    inLibrary: 'read_notes',
    async prepare({ call, help }) {
      const ids = await someNotes(help, 'is:review', 50);
      return () => Promise.all(ids.map((id) => call('notesInfo', { notes: [id] })));
    },
  },
  oneCall('Near-duplicates', 'findDuplicates', { near: true }, { oursAlone: true, runs: 1 }),
  oneCall(
    'Import 10,000 rows',
    'importNotes',
    {
      ...TARGET,
      createDeck: true,
      content: numbers(10_000)
        .map((i) => `imported question ${i},answer ${i}`)
        .join('\n'),
    },
    { oursAlone: true, runs: 1, inLibrary: 'import_rows', chunks: ADDING, cleanUp },
  ),
  ...CARD_JOBS,
  ...DOCUMENT_JOBS,
  ...AUDIT_JOBS,
  ...FOLDER_JOBS,
  ...OCCLUSION_JOBS,
  ...PLANNING_JOBS,
  ...MATCH_JOBS,
];
