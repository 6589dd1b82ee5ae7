import type { FailureCode } from './failure';

/** The functions that a worker serves. Their arguments and results are copied between threads. */
export type WorkerMethods = Record<string, (...args: never[]) => unknown>;

export interface WorkerRequest {
  method: string;
  args: unknown[];
}

/** An error with a `code` was a `Failure`. */
export type WorkerReply =
  { result: unknown } | { error: { message: string; code?: FailureCode; hint?: string } };
