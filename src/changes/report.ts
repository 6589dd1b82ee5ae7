import { Failure, failureAsValue } from '@/core/failure';
import { type Conflict, currentJob } from '@/core/job';
import type { Change, Plan, ReadBack } from './change';
import { subjectOf } from './conflict';

export type Outcomes = Map<Change, ReadBack<Change> | Failure>;

/** What became of each change of a plan, as read back from Anki. */
export class Report<P extends Plan> {
  constructor(
    readonly plan: P,
    /** Absent for a dry run. */
    private readonly outcomes?: Outcomes,
  ) {}

  get dryRun(): boolean {
    return this.outcomes === undefined;
  }

  outcomeOf<C extends Change>(change: C): ReadBack<C> | Failure {
    const outcome = this.outcomes?.get(change);
    if (outcome === undefined) throw new Error('This change was not part of a write.');
    return outcome;
  }

  /** Why one of these changes was not made, if one was not. */
  failureOf(changes: readonly Change[]): Failure | undefined {
    return changes
      .map((change) => this.outcomes?.get(change))
      .find((outcome) => outcome instanceof Failure);
  }

  confirmed<C extends Change>(change: C): ReadBack<C> {
    this.requireAll();
    return this.outcomeOf(change);
  }

  /** The changes that were made, and the things that were skipped. Any other failure is thrown. */
  splitByConflict(): { made: P['changes']; conflicts: Conflict[] } {
    const made: Change[] = [];
    const conflicts = new Map<string, Conflict>();
    for (const change of this.plan.changes) {
      const failure = this.failureOf([change]);
      if (failure && failure.code !== 'conflict') this.requireAll();
      // A change that needed a spared one fails for the same reason.
      if (!failure) made.push(change);
      else if (!conflicts.has(failure.message))
        conflicts.set(failure.message, { ...subjectOf(change), reason: failure.message });
    }
    return { made, conflicts: [...(this.plan.skipped ?? []), ...conflicts.values()] };
  }

  /** Only `outcomeUnknown` may leave a change behind. */
  requireAll(): void {
    const outcomes = [...(this.outcomes?.values() ?? [])];
    const failures = outcomes.filter((outcome) => outcome instanceof Failure);
    const [failure] = failures;
    if (!failure) return;
    if (failures.length === outcomes.length) throw failure;
    throw new Failure(
      'outcomeUnknown',
      `Only ${outcomes.length - failures.length} of ${outcomes.length} changes were made (${this.plan.summary}). ${failure.message}`,
      'Look at what is there now, then repeat the call for the rest, or undo it.',
    );
  }
}

/** For a read that adds detail to a write that is done, and so must not make the call fail. */
export function afterWrite<T>(read: Promise<T>): Promise<T | undefined> {
  return read.catch((error: unknown) => {
    currentJob().warn(
      `The change is made, but some details are missing: ${failureAsValue(error).message}`,
    );
    return undefined;
  });
}
