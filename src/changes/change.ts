import type { z } from 'zod';
import type { Replies } from '@/anki/ports/batch';
import type { Ports } from '@/anki/ports/port';
import type { Failure } from '@/core/failure';
import type { Conflict } from '@/core/job';
import type { Dependencies } from './dependencies';
import type { JournalFacts } from './journal-entry';
import type { Texts } from './shown-texts';
import type { Undo } from './undo';

/** Each kind of change by name. The features' module fills it in, so that this folder imports no feature. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface Kinds {}

export type Kind = keyof Kinds;
export type ChangeOf<K extends Kind> = z.output<Kinds[K]['schema']>;

/**
 * Plain data: one thing, before and after, where `null` means that it does not exist. The journal stores
 * changes as they are, so within one journal format a kind can only gain optional keys.
 */
export type Change = ChangeOf<Kind>;

/** What Anki was found to hold for a change that was made. */
export type ReadBack<C extends Change> = NonNullable<
  Awaited<ReturnType<Kinds[C['kind']]['readBack']>>[number]
>;

/** All that one kind of write has to say about itself. Its functions get the changes of one chunk. */
export interface ChangeKind<C, Held = true> {
  /** Its shape in the journal. */
  schema: z.ZodType<C>;
  /** What progress calls this work. */
  label: string;
  /**
   * How many changes go in the first request, which should take about 200 ms. Most kinds give a number.
   * `atomic` is for a port that, on the engine, checks `before`, writes and reads back in one step. The runner
   * then skips `check`, and calls `readBack` only if the reply is lost.
   */
  chunkSize: number | ((changes: C[]) => { stepwise: number; atomic: number });
  /** Whether Anki will then sync only by replacing one side. */
  forcesFullSync: boolean | ((change: C) => boolean);
  /** True if AnkiConnect reloads Anki's editor before this write, which would drop unsaved typing. Most writes do. */
  savesTypingFirst: boolean;
  /** A change that fails stops the later ones that need what it provides. */
  dependencies(change: C): Dependencies;
  /** What other undos need in order to find things. `null` unless it makes, renames or renumbers one, or replaces a file. */
  journalFacts: ((change: C) => JournalFacts) | null;

  /** Finds what somebody else has changed since the plan read it. `null` if it overwrites nothing. */
  check: Check<C> | null;
  /** Starts its calls at once, so that they share a request. */
  apply(changes: C[], ports: Ports): Replies;
  /**
   * For each change, `true` (or what `complete` needs) if Anki holds it, and else `undefined`. It is called right after
   * `apply`, so reads that do not await the replies travel in the same request.
   */
  readBack(changes: C[], ports: Ports, sent: Sent): Promise<(Held | undefined)[]>;
  /** Adds the way back to `undo`, judging by what Anki holds now. The newest change comes first. `null` if there is none. */
  undo: ((changes: C[], undo: Undo, ports: Ports) => Promise<void> | void) | null;

  /** Work that must come before `apply`, and takes requests of its own. */
  prepare?(changes: C[], ports: Ports): Promise<unknown>;
  /** The change for the journal, with what was known only afterwards. */
  complete?(change: C, held: Held): Change | Change[];
  /** The deck, note type or file that it changes, for a conflict to name. */
  nameOf?(change: C): string | undefined;
  /** The texts that it replaces and writes, if a client can be shown them. */
  texts?(change: C): [before: Texts, after: Texts] | undefined;
}

export interface Check<C> {
  /**
   * If so, `run` is repeated just ahead of the write, in its request, and a value that somebody set at the last
   * moment is written back afterwards. `run` must then start all its reads at once.
   */
  canPutBack: boolean;
  /** A thing that holds `before`, or `after` already, is no conflict. */
  run(changes: C[], ports: Ports): Promise<(Interference<C> | undefined)[]>;
}

/** Somebody else has changed a thing since the plan read it. */
export interface Interference<C = Change> {
  /** A sentence that names the thing. */
  reason: string;
  /** For when our change was made all the same: what it really overwrote, and the way back to that. */
  putBack?: {
    before: C extends { before: infer Before } ? Before : never;
    changes(ours: ReadBack<Change> | Failure | undefined): Change[];
  };
}

/** The conflict of a change that sets a value, which somebody else has set to `now`. */
export function conflictWith<C extends { before: unknown; after: unknown }>(
  change: C,
  now: C['before'],
  reason: string,
): Interference<C> {
  const changes = [{ ...change, before: change.after, after: now }];
  return { reason, putBack: { before: now, changes: () => changes } } as unknown as Interference<C>;
}

export interface Sent {
  replies: Replies;
  /** The replies to each chunk that has been answered so far. */
  earlier: unknown[][];
}

/** All that a write will do, in order. A planner may add what its result needs. */
export interface Plan {
  summary: string;
  changes: Change[];
  /** The text or review history that goes. A client that can ask its user does so. */
  loss?: string;
  /** What the plan leaves out, because somebody else has changed it. */
  skipped?: Conflict[];
  /** The change that this one reverses, and the later ones that the plan allows for. */
  undoes?: { id: string; knownSince: string[] };
}

export function noteDeleted(noteId: number): { reason: string } {
  return { reason: `Note ${noteId} was deleted meanwhile.` };
}
