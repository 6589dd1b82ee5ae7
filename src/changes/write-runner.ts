import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { LostReply } from '@/anki/client/errors';
import { PortChoice } from '@/anki/port-choice';
import { WindowPort } from '@/anki/ports/window';
import { Failure, failureAsValue } from '@/core/failure';
import { currentJob } from '@/core/job';
import { log } from '@/core/log';
import type { Change, Plan } from './change';
import { listConflicts } from './conflict';
import { type Collection, Journal } from './journal';
import { kindOf } from './kinds';
import { stopsWholePlan, isUnknown } from './outcome';
import { PlanRun, type RunContext } from './plan-run';
import { type Outcomes, Report } from './report';

interface Options<P> {
  dryRun?: boolean;
  /** Reads that must see the write. They travel in its request, and are repeated if it is. */
  readWithWrite?: (plan: P) => void;
}

/** Every write: plan, stop for a dry run, record, apply in chunks, read back, report. */
@Injectable()
export class WriteRunner implements BeforeApplicationShutdown {
  /** One write at a time, so that a plan still holds when it is applied. */
  private readonly inTurn = pLimit(1);
  private lastTimeout?: LostReply;
  private readonly listeners: ((plan: Plan) => void)[] = [];

  constructor(
    private readonly choice: PortChoice,
    private readonly window: WindowPort,
    private readonly journal: Journal,
  ) {}

  /** `makePlan` resolves names and checks the input. It only reads. */
  run<P extends Plan>(makePlan: () => Promise<P>, options: Options<P> = {}): Promise<Report<P>> {
    const knownTimeout = this.lastTimeout;
    return this.inTurn(async () => {
      const job = currentJob();
      job.signal?.throwIfAborted();
      // While Anki hangs, the writes that wait would each sit out the timeout in turn.
      if (this.lastTimeout && this.lastTimeout !== knownTimeout) throw this.lastTimeout;

      const [plan, collection, ports, editor] = await Promise.all([
        makePlan(),
        this.journal.collection(),
        this.choice.current(),
        this.window.pauseEditor(),
      ]).catch((error: unknown) => {
        if (error instanceof LostReply && error.timedOut) this.lastTimeout = error;
        throw error;
      });
      if (plan.changes.some(forcesFullSync)) job.tell?.({ fullSyncRequired: true });
      if (options.dryRun) return new Report(plan);
      if (plan.changes.length === 0) return new Report(plan, new Map());

      if (plan.loss) job.confirm?.(plan.loss);
      job.signal?.throwIfAborted();
      const readWithWrite = (): void => options.readWithWrite?.(plan);
      const outcomes = await this.record(plan, collection, { ports, editor, readWithWrite });
      throwIfCallFailed(plan, outcomes);
      return new Report(plan, outcomes);
    });
  }

  /**
   * For a write that has no result for each item. It throws any failure but a conflict, and lists conflicts in
   * the call's result. It gives the plan, with only the changes that were made.
   */
  async runOrThrow<P extends Plan>(
    makePlan: () => Promise<P>,
    options: Options<P> = {},
  ): Promise<P> {
    const report = await this.run(makePlan, options);
    const { made, conflicts } = report.splitByConflict();
    if (conflicts.length === 0) return report.plan;
    const [first] = conflicts;
    if (first && made.length === 0 && !report.dryRun) {
      report.requireAll();
      const others = conflicts.length > 1 ? ` ${conflicts.length - 1} more were changed too.` : '';
      throw new Failure('conflict', first.reason + others);
    }
    currentJob().tell?.(listConflicts(conflicts));
    return { ...report.plan, changes: made };
  }

  onWrite(listener: (plan: Plan) => void): void {
    this.listeners.push(listener);
  }

  /** Lets a write that is under way finish its read-back. */
  beforeApplicationShutdown(): Promise<void> {
    return this.inTurn(() => undefined);
  }

  private async record(
    plan: Plan,
    collection: Collection,
    context: Omit<RunContext, 'saveJournal'>,
  ): Promise<Outcomes> {
    const save = await this.journal.begin(plan, collection);
    const run = new PlanRun({
      ...context,
      saveJournal: () => save(plan.changes, { complete: false }),
    });
    try {
      await run.apply(plan.changes);
      const failures = [...run.outcomes.values()].filter((outcome) => outcome instanceof Failure);
      await save(run.made, {
        complete: !failures.some(isUnknown),
        partial: failures.some(({ code }) => code !== 'conflict'),
      });
      return run.outcomes;
    } finally {
      await context.editor?.end().catch(failureAsValue);
      this.listeners.forEach((listener) => listener(plan));
    }
  }
}

function forcesFullSync(change: Change): boolean {
  const forces = kindOf(change).forcesFullSync;
  return typeof forces === 'boolean' ? forces : forces(change);
}

/** Throws if the outcome is unknown, or if every change failed for one reason. */
function throwIfCallFailed({ summary, changes }: Plan, outcomes: Outcomes): void {
  const failures = [...outcomes.values()].filter((outcome) => outcome instanceof Failure);
  log.debug({ changes: changes.length, failed: failures.length }, summary);
  const unknown = failures.find(isUnknown);
  if (unknown) {
    throw new Failure(
      'outcomeUnknown',
      `"${summary}" was sent, and ${changes.length - failures.length} of its changes are confirmed. ${unknown.message}`,
      unknown.hint ?? 'Look at the collection before you repeat the call, or it may happen twice.',
    );
  }
  const [first] = failures;
  if (first && failures.length === changes.length && stopsWholePlan(first)) throw first;
}
