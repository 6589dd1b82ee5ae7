import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { LostReply } from '@/anki/errors';
import { Failure } from '@/core/failure';
import { currentJob } from '@/core/job';
import { log } from '@/core/log';
import { type Collection, Journal } from '../history/journal';
import { type Change, forcesFullSync, type Plan } from './change';
import { type Outcomes, Report } from './report';
import { applyStep, concernsAll, type Outcome } from './steps';
import { type Step, Writers } from './writers/writers';

interface Options<P> {
  dryRun?: boolean;
  /** Reads that must see the write. They travel in its request, and are repeated if it is. */
  readAlong?: (plan: P) => void;
}

/** Every write: plan, stop for a dry run, record, apply in chunks, read back, report. */
@Injectable()
export class WriteRoad implements BeforeApplicationShutdown {
  /** One write at a time, so that a plan still holds when it is applied. */
  private readonly inTurn = pLimit(1);
  private lastTimeout?: LostReply;
  private readonly listeners: ((plan: Plan) => void)[] = [];

  constructor(
    private readonly writers: Writers,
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
      const [plan, collection] = await Promise.all([makePlan(), this.journal.collection()]).catch(
        (error: unknown) => {
          if (error instanceof LostReply && error.timedOut) this.lastTimeout = error;
          throw error;
        },
      );
      if (plan.changes.some(forcesFullSync)) job.tell?.({ fullSyncRequired: true });
      if (options.dryRun) return new Report(plan);
      if (plan.changes.length === 0) return new Report(plan, new Map());

      if (plan.loss) job.confirm?.(plan.loss);
      job.signal?.throwIfAborted();
      const outcomes = await this.record(plan, collection, () => options.readAlong?.(plan));
      return new Report(plan, judged(plan, outcomes));
    });
  }

  /** For a write that has no result for each item: it gives the plan once all of it holds. */
  async runWhole<P extends Plan>(makePlan: () => Promise<P>, options: Options<P> = {}): Promise<P> {
    const report = await this.run(makePlan, options);
    report.requireAll();
    return report.plan;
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
    readAlong: () => void,
  ): Promise<Outcomes> {
    const steps = await this.writers.stepsOf(plan.changes);
    const finish = await this.journal.begin(plan, collection);
    try {
      const outcomes = await apply(steps, readAlong);
      const failures = [...outcomes.values()].filter((outcome) => outcome instanceof Failure);
      await finish(madeOf(steps, outcomes), {
        complete: !failures.some(isUnknown),
        partial: failures.length > 0,
      });
      return outcomes;
    } finally {
      this.listeners.forEach((listener) => listener(plan));
    }
  }
}

async function apply(steps: Step[], readAlong: () => void): Promise<Outcomes> {
  const outcomes: Outcomes = new Map();
  let obstacle: Failure | undefined;
  for (const { writer, changes } of steps) {
    if (currentJob().signal?.aborted)
      obstacle ??= new Failure('ankiError', 'The call was cancelled.');
    // A step builds on those before it, as notes do on their new deck.
    const results = obstacle
      ? changes.map(() => obstacle as Failure)
      : await applyStep(writer, changes, readAlong);
    obstacle ??= results.findLast((result) => result instanceof Failure);
    // Only the step in doubt may have left something behind.
    if (obstacle && isUnknown(obstacle)) obstacle = new Failure('ankiError', obstacle.message);
    changes.forEach((change, index) => outcomes.set(change, results[index] as Outcome));
  }
  return outcomes;
}

/** The changes that were made, or may have been. */
function madeOf(steps: Step[], outcomes: Outcomes): Change[] {
  return steps.flatMap(({ writer, changes }) =>
    changes.flatMap((change) => {
      const outcome = outcomes.get(change) as Outcome;
      if (outcome instanceof Failure) return isUnknown(outcome) ? change : [];
      return writer.settle?.(change, outcome) ?? change;
    }),
  );
}

function isUnknown(outcome: Outcome): boolean {
  return outcome instanceof Failure && outcome.code === 'outcomeUnknown';
}

/** Throws what concerns the whole call. */
function judged({ summary, changes }: Plan, outcomes: Outcomes): Outcomes {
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
  if (first && failures.length === changes.length && concernsAll(first)) throw first;
  return outcomes;
}
