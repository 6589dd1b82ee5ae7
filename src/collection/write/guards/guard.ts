import type { Change } from '../change';
import type { Outcome } from '../outcome';

/** Somebody else has changed a thing since the plan read it. */
export interface Interference<C extends Change = Change> {
  /** A sentence that names the thing. */
  reason: string;
  /** For when our change was made all the same: what it really overwrote, and the way back to that. */
  putBack?: {
    before: C extends { before: infer Before } ? Before : never;
    changes(ours: Outcome | undefined): Change[];
  };
}

/** Compares planned changes of one kind with what Anki holds now. */
export interface Guard<C extends Change> {
  /** If so, `check` must start all its reads at once, as they travel ahead of the write in its request. */
  readonly canPutBack: boolean;
  check(changes: C[]): Promise<(Interference<C> | undefined)[]>;
}

/** For a change that sets a value: somebody else has set it to `now`. */
export function overwriting<C extends Change & { before: unknown; after: unknown }>(
  change: C,
  now: C['before'],
  reason: string,
): Interference<C> {
  const changes = [{ ...change, before: change.after, after: now }];
  return { reason, putBack: { before: now, changes: () => changes } } as unknown as Interference<C>;
}
