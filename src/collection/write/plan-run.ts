import { chunksOf } from '@/anki/chunks';
import { Failure, failureAsValue } from '@/core/failure';
import { currentJob, uncancellable } from '@/core/job';
import type { BrowserPause } from './browser-editor';
import type { Change } from './change';
import { Obstacles } from './dependencies';
import type { Interference } from './guards/guard';
import { concernsAll, isUnknown, notSent, type Outcome, outcomeOf, spared } from './outcome';
import type { Reply, Writer } from './writer';
import type { Step } from './writers/writers';

export interface Surroundings {
  stepsOf(changes: Change[]): Promise<Step[]>;
  /** Writes the plan's changes to the journal again, as they are now. */
  saveJournal(): Promise<void>;
  /** Starts reads that must see the write. */
  readAlong(): void;
  browser: BrowserPause;
}

/**
 * Sends a plan's changes to Anki, chunk by chunk, while somebody else may be working there too.
 *
 * AnkiConnect has no conditional write. So a chunk's guard reads what the chunk will overwrite twice:
 * before sending it, to spare what has changed, and again in the write's own request, to put back
 * what changed between the two.
 */
export class PlanRun {
  readonly outcomes = new Map<Change, Outcome>();
  /** For the journal: the changes that were made or may have been, with what only Anki knew. */
  readonly made: Change[] = [];
  private readonly obstacles = new Obstacles();

  constructor(private readonly surroundings: Surroundings) {}

  async apply(steps: Step[]): Promise<void> {
    for (const step of steps) {
      const free = step.changes.filter((change) => {
        const obstacle = this.obstacles.of(change);
        if (obstacle) this.outcomes.set(change, obstacle);
        return !obstacle;
      });
      const cause = await this.sendInChunks(step, free);
      for (const change of free) {
        const outcome = this.outcomes.get(change) ?? notSent(cause);
        this.outcomes.set(change, outcome);
        if (outcome instanceof Failure) {
          this.obstacles.add(change, outcome);
          if (isUnknown(outcome)) this.made.push(change);
        } else {
          for (const made of [step.writer.settle?.(change, outcome) ?? change].flat())
            this.made.push(made);
        }
      }
    }
  }

  /** Goes on until cancelled or cut off, and gives what cut it off. */
  private async sendInChunks(step: Step, changes: Change[]): Promise<Failure | undefined> {
    const { signal } = currentJob();
    const earlier: Reply[] = [];
    const readBacks: Promise<void>[] = [];
    let cause: Failure | undefined;
    for (const chunk of signal?.aborted ? [] : chunksOf(changes, step.writer.pace)) {
      // A change that takes several calls must not stop between them.
      cause = await uncancellable(async () => {
        const clear = await this.withoutConflicts(step, chunk).catch(failureAsValue);
        if (clear instanceof Failure) return clear;
        if (clear.length === 0) return undefined;

        const lastLook = step.guard?.canPutBack
          ? step.guard.check(clear).catch(failureAsValue)
          : undefined;
        const pending = Promise.all(
          step.writer
            .send(clear)
            .map((call) => call.then((result) => ({ result }), failureAsValue)),
        );
        const readBack = this.readBack(step.writer, clear, pending, [...earlier]);
        readBacks.push(readBack);
        readBack.catch(() => undefined); // It is awaited after the last chunk.
        this.surroundings.browser.lookAgain();

        const [replies, found] = await Promise.all([pending, lastLook]);
        for (const reply of replies) earlier.push(reply);
        if (Array.isArray(found) && found.some(Boolean)) {
          await readBack;
          // After a lost reply the look was repeated, and so shows our own write.
          const overwritten = found.map((one, at) =>
            replies[at] instanceof Failure ? undefined : one,
          );
          await this.putBack(clear, overwritten);
        }
        return replies.find((reply) => reply instanceof Failure && concernsAll(reply)) as Failure;
      });
      if (cause || signal?.aborted) break;
    }
    await Promise.all(readBacks);
    return cause;
  }

  /** The changes of a chunk whose `before` still holds. The others fail as conflicts. */
  private async withoutConflicts({ writer, guard }: Step, chunk: Change[]): Promise<Change[]> {
    await this.surroundings.browser.saveTyping(chunk);
    const found = (await guard?.check(chunk)) ?? [];
    const clear = chunk.filter((change, index) => {
      const interference = found[index];
      if (interference) this.outcomes.set(change, spared(interference.reason));
      return !interference;
    });
    await writer.prepare?.(clear);
    return clear;
  }

  /** Its first reads travel in the write's request, so they see nobody's later change. */
  private async readBack(
    writer: Writer<Change>,
    changes: Change[],
    pending: Promise<Reply[]>,
    earlier: Reply[],
  ): Promise<void> {
    const look = (): Promise<(Outcome | undefined)[] | Failure> => {
      this.surroundings.readAlong();
      return writer.readBack(changes, pending, earlier).catch(failureAsValue);
    };
    let seen = await look();
    const replies = await pending;
    const isMissing = (reply: Reply, index: number): boolean =>
      !(reply instanceof Failure) && Array.isArray(seen) && seen[index] === undefined;
    // A write that Anki had us repeat lands after the first look.
    if (replies.some(isMissing)) seen = await look();
    changes.forEach((change, index) => {
      const held = Array.isArray(seen) ? seen[index] : seen;
      this.outcomes.set(change, outcomeOf(replies[index] as Reply, held));
    });
  }

  /** What was overwritten goes into the journal first, in case it cannot be written back. */
  private async putBack(changes: Change[], found: (Interference | undefined)[]): Promise<void> {
    const overwritten = changes.flatMap((change, index) => {
      const interference = found[index];
      if (!interference?.putBack) return [];
      const back = interference.putBack.changes(this.outcomes.get(change));
      Object.assign(change, { before: interference.putBack.before });
      return { change, interference, back };
    });
    if (overwritten.length === 0) return;
    await this.surroundings.saveJournal();

    const repair = new PlanRun(this.surroundings);
    const steps = this.surroundings.stepsOf(overwritten.flatMap(({ back }) => back));
    await steps.then((all) => repair.apply(all)).catch(failureAsValue);
    for (const { change, interference, back } of overwritten) {
      const outcomes = back.map((one) => repair.outcomes.get(one));
      if (outcomes.every((outcome) => outcome && !(outcome instanceof Failure))) {
        this.outcomes.set(change, spared(interference.reason));
      } else {
        currentJob().warn(
          `${interference.reason} That was overwritten: undoChange brings it back.`,
        );
      }
    }
    // Older entries of the journal must be able to follow a note to its new id.
    for (const change of repair.made) {
      if (change.kind === 'restoration') this.made.push({ ...change, isPutBack: true });
    }
  }
}
