import type { Pace } from '@/anki/chunks';
import { Failure, failureAsValue } from '@/core/failure';
import { groupBy } from '@/core/lists';
import type { Change, Seen } from './change';

export type Reply = { result: unknown } | Failure;

/** How one kind of change is sent to Anki and seen there. The road does the rest. */
export interface Writer<C extends Change> {
  readonly pace: Pace;

  /** Anki refuses what somebody else has changed, in the same step as the write, so no guard is needed. */
  readonly isConditional?: boolean;

  /** Work that must come before `send`, and takes requests of its own. */
  prepare?(changes: C[]): Promise<unknown>;

  /** Makes its calls at once, so that they share a request. One promise for each change. */
  send(changes: C[]): Promise<unknown>[];

  /**
   * What Anki now holds for each change; `undefined` where the change is not there. It is called
   * right after `send`, so reads that need no reply travel in the same request. `earlier` has the
   * replies to the chunks before.
   */
  readBack(
    changes: C[],
    replies: Promise<Reply[]>,
    earlier: Reply[],
  ): Promise<(Seen<C> | undefined)[]>;

  /** The change for the journal, with what was known only afterwards. */
  settle?(change: C, seen: Seen<C>): Change | Change[];
}

/** Makes one call for all changes that have the same key, and gives each change its call. */
export function sendInGroups<C>(
  changes: C[],
  keyOf: (change: C) => unknown,
  call: (group: C[], first: C) => Promise<unknown>,
): Promise<unknown>[] {
  const calls = new Map<C, Promise<unknown>>();
  for (const group of groupBy(changes, keyOf).values()) {
    const reply = call(group, group[0] as C);
    for (const change of group) calls.set(change, reply);
  }
  return changes.map((change) => calls.get(change) as Promise<unknown>);
}

/** For the later calls of a change that takes several: a failure there leaves it half made. */
export function halfway<T>(rest: Promise<T>): Promise<T> {
  return rest.catch((error: unknown) => {
    throw new Failure('outcomeUnknown', failureAsValue(error).message);
  });
}

export function cardsOf(changes: readonly { cardId: number }[]): number[] {
  return changes.map(({ cardId }) => cardId);
}

export function notesOf(changes: readonly { noteId: number }[]): number[] {
  return changes.map(({ noteId }) => noteId);
}
