import { LostReply } from '@/anki/client/errors';
import { type Replies, writeConflict } from '@/anki/ports/batch';
import type { Ports } from '@/anki/ports/port';
import type { EditorPause } from '@/anki/ports/window';
import { chunksOf } from '@/core/chunks';
import { Failure, failureAsValue } from '@/core/failure';
import { currentJob, uncancellable } from '@/core/job';
import type { Change, Check, Interference, Sent } from './change';
import { onEverything, thing } from './dependencies';
import { type AnyKind, kindOf, runsOf, journalFactsOf } from './kinds';
import { stopsWholePlan, isUnknown, notSent, type Outcome, outcomeOf } from './outcome';

export interface RunContext {
  ports: Ports;
  editor?: EditorPause;
  /** Writes the plan's changes to the journal again, as they are now. */
  saveJournal(): Promise<void>;
  /** Starts reads that must see the write. */
  readWithWrite(): void;
}

/**
 * Sends a plan's changes to Anki, chunk by chunk, while somebody else may be working there too.
 *
 * AnkiConnect has no conditional write. So a kind's `check` reads what a chunk will overwrite twice: before
 * the chunk is sent, to leave out what has changed, and again in the write's own request, to put back what
 * changed between the two.
 */
export class PlanRun {
  readonly outcomes = new Map<Change, Outcome>();
  /** For the journal: the changes that were made or may have been, with what only Anki knew. */
  readonly made: Change[] = [];
  /** By the thing that a failed change was to provide. */
  private readonly failures = new Map<string, Failure>();

  constructor(private readonly context: RunContext) {}

  async apply(all: Change[]): Promise<void> {
    for (const { kind, changes } of runsOf(all)) {
      const free = changes.filter((change) => !this.failIfBlocked(change));
      const cause = await this.sendInChunks(kind, free);
      for (const change of free) {
        const outcome = this.outcomes.get(change) ?? notSent(cause);
        this.outcomes.set(change, outcome);
        if (outcome instanceof Failure) this.recordFailure(change, outcome);
        else
          for (const made of [kind.complete?.(change, outcome) ?? change].flat())
            this.made.push(made);
      }
    }
  }

  /** A change fails for the same reason as one that it needs. */
  private failIfBlocked(change: Change): boolean {
    if (this.failures.size === 0) return false;
    const needs = [thing.everything, ...kindOf(change).dependencies(change).needs];
    const failure = needs.map((key) => this.failures.get(key)).find(Boolean);
    if (failure) this.outcomes.set(change, failure);
    return !!failure;
  }

  private recordFailure(change: Change, failure: Failure): void {
    if (isUnknown(failure)) {
      this.made.push(change);
      // The changes that it stops are certainly not made.
      this.failures.set(thing.everything, new Failure('ankiError', failure.message));
      return;
    }
    const { provides } = stopsWholePlan(failure)
      ? onEverything()
      : kindOf(change).dependencies(change);
    for (const key of provides) this.failures.set(key, failure);
  }

  /** Stops when the call is cancelled or Anki cannot be reached, and gives the failure if there was one. */
  private async sendInChunks(kind: AnyKind, changes: Change[]): Promise<Failure | undefined> {
    const { signal } = currentJob();
    const { ports, editor } = this.context;
    const size =
      typeof kind.chunkSize === 'number' ? { stepwise: kind.chunkSize } : kind.chunkSize(changes);
    const atomicSize = ports.hasAtomicWrites && 'atomic' in size ? size.atomic : undefined;
    const check = atomicSize ? null : kind.check;
    const earlier: unknown[][] = [];
    const readBacks: Promise<void>[] = [];

    const send = async (chunk: Change[]): Promise<Failure | undefined> => {
      const clear = await this.withoutConflicts(kind, check, chunk).catch(failureAsValue);
      if (clear instanceof Failure) return clear;
      if (clear.length === 0) return undefined;
      const lastCheck = check?.canPutBack
        ? check.run(clear, ports).catch(failureAsValue)
        : undefined;
      const pending: Replies = kind
        .apply(clear, ports)
        .catch((error: unknown) => clear.map(() => failureAsValue(error)));
      const readBack = this.readBack(kind, clear, { replies: pending, earlier }, !!atomicSize);
      readBacks.push(readBack);
      readBack.catch(() => undefined); // It is awaited after the last chunk.
      editor?.refreshSelection();
      const [replies, found] = await Promise.all([pending, lastCheck]);
      earlier.push(replies);
      if (Array.isArray(found) && found.some(Boolean)) {
        await readBack;
        // After a lost reply the check was repeated, and so shows our own write.
        await this.putBack(
          clear,
          found.map((one, at) => (replies[at] instanceof Failure ? undefined : one)),
        );
      }
      return replies.find(
        (reply): reply is Failure => reply instanceof Failure && stopsWholePlan(reply),
      );
    };

    let cause: Failure | undefined;
    const pace = { first: atomicSize ?? size.stepwise, label: kind.label };
    for (const chunk of signal?.aborted ? [] : chunksOf(changes, pace)) {
      // A change that takes several calls must not stop between them.
      cause = await uncancellable(() => send(chunk));
      if (cause || signal?.aborted) break;
    }
    await Promise.all(readBacks);
    return cause;
  }

  /** The changes of a chunk whose `before` still holds. The others fail as conflicts. */
  private async withoutConflicts(
    kind: AnyKind,
    check: Check<Change> | null,
    chunk: Change[],
  ): Promise<Change[]> {
    const { ports, editor } = this.context;
    if (kind.savesTypingFirst) await editor?.saveTyping();
    const found = (await check?.run(chunk, ports)) ?? [];
    const clear = chunk.filter((change, index) => {
      const interference = found[index];
      if (interference) this.outcomes.set(change, writeConflict(interference.reason));
      return !interference;
    });
    await kind.prepare?.(clear, ports);
    return clear;
  }

  /** Its first reads travel in the write's request, so they see nobody's later change. */
  private async readBack(
    kind: AnyKind,
    changes: Change[],
    sent: Sent,
    isAtomic: boolean,
  ): Promise<void> {
    const read = async (): Promise<(Outcome | undefined)[]> => {
      this.context.readWithWrite();
      if (isAtomic && !(await sent.replies).some((reply) => reply instanceof LostReply))
        return sent.replies as Promise<Outcome[]>;
      return kind.readBack(changes, this.context.ports, sent);
    };
    let held = await read().catch(failureAsValue);
    const replies = await sent.replies;
    const heldFor = (index: number): Outcome | undefined =>
      Array.isArray(held) ? held[index] : held;
    // A write that Anki had us repeat lands after the first read.
    if (replies.some((reply, index) => !(reply instanceof Failure) && heldFor(index) === undefined))
      held = await read().catch(failureAsValue);
    changes.forEach((change, index) =>
      this.outcomes.set(change, outcomeOf(replies[index], heldFor(index))),
    );
  }

  /** What was overwritten goes into the journal first, in case it cannot be written back. */
  private async putBack(changes: Change[], found: (Interference | undefined)[]): Promise<void> {
    const overwritten = changes.flatMap((change, index) => {
      const { reason = '', putBack } = found[index] ?? {};
      if (!putBack) return [];
      const back = putBack.changes(this.outcomes.get(change));
      Object.assign(change, { before: putBack.before });
      return { change, reason, back };
    });
    if (overwritten.length === 0) return;
    await this.context.saveJournal();
    const repair = new PlanRun(this.context);
    await repair.apply(overwritten.flatMap(({ back }) => back)).catch(failureAsValue);
    for (const { change, reason, back } of overwritten) {
      const outcomes = back.map((one) => repair.outcomes.get(one));
      if (outcomes.every((outcome) => outcome && !(outcome instanceof Failure)))
        this.outcomes.set(change, writeConflict(reason));
      else currentJob().warn(`${reason} That was overwritten: undoChange brings it back.`);
    }
    // Older entries of the journal must be able to follow a note to its new id.
    for (const change of repair.made)
      if (journalFactsOf(change).restoredNote)
        this.made.push(Object.assign(change, { isPutBack: true }));
  }
}
