import { AsyncLocalStorage } from 'node:async_hooks';
import { z } from 'zod';

/** Who calls. A client of the 2026 protocol over HTTP has no session, and is known by its name alone. */
export interface Client {
  name: string;
  session?: string;
  /** Of a server that has this one client. */
  pid?: number;
}

/** A thing that a write left as it is, and why. */
export const conflictSchema = z.object({
  noteId: z.number().optional(),
  cardId: z.number().optional(),
  name: z.string().optional(),
  reason: z.string(),
});
export type Conflict = z.output<typeof conflictSchema>;

/** What every write's result says, whichever tool made it. */
export interface WriteFacts {
  changeId?: string;
  undoable?: false;
  fullSyncRequired?: true;
  conflicts?: Conflict[];
  /** If more were spared than `conflicts` lists. */
  conflictCount?: number;
}

export interface Origin {
  tool: string;
  /** Unique to this call. */
  callId: string;
  /** The caller came over the network, and so may not be this computer's user. */
  remote: boolean;
  client?: Client;
}

/** The tool call that the running code serves. It is ambient, so that no service passes it along. */
export interface Job {
  /** Absent outside a tool call. */
  readonly origin?: Origin;
  readonly signal?: AbortSignal;
  progress(message: string, step?: { done: number; total: number }): void;
  /** Adds a line to the result's `warnings`. */
  warn(warning: string): void;
  tell?(facts: WriteFacts): void;
  /** Returns only once the user has agreed. Absent if the client cannot ask. The call may start over. */
  confirm?(question: string): void;
}

const storage = new AsyncLocalStorage<Job>();
const NO_JOB: Job = { progress: () => undefined, warn: () => undefined };

export function currentJob(): Job {
  return storage.getStore() ?? NO_JOB;
}

export function runJob<T>(job: Job, work: () => T): T {
  return storage.run(job, work);
}

/** Runs work that must finish even if the caller has cancelled. */
export function uncancellable<T>(work: () => T): T {
  return runJob({ ...currentJob(), signal: undefined }, work);
}

/** Runs work that goes on after the call has returned, and so can neither warn nor be cancelled. */
export function outsideJob<T>(work: () => T): T {
  return runJob(NO_JOB, work);
}
