import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Failure, messageOf } from '@/core/failure';
import { currentJob, type Job } from '@/core/job';
import { log } from '@/core/log';
import { type Call, isRead, isV1 } from './actions';
import type { Backend } from './backend';
import { LostReply, ReplyTooLarge, Unreachable } from './errors';
import { exchange, type Reply, type WireOptions } from './wire';

/** AnkiConnect's upload time grows with the square of the size. */
const MAX_BODY_CHARACTERS = 1_000_000;
const MAX_V1_BATCH = 100;
const SLOW_TIMEOUT_MS = 30 * 60_000;
const HEARTBEAT_MS = 5000;
const RETRY_DELAYS_MS = [25, 250];

interface Waiting extends Call {
  /** The call as text, which tells its size and its twins. */
  text: string;
  job: Job;
  attempts: number;
  /** It shared a reply that was too large, so it gets a request of its own. */
  alone?: boolean;
  settle(reply: Reply): void;
}

/**
 * One request is in flight at a time, and carries all that was waiting, in order.
 * AnkiConnect looks for requests every 25 ms, so round trips are what costs time.
 */
export class RequestQueue {
  private waiting: Waiting[] = [];
  private draining = false;
  /** Unsent reads that an equal read may share. A write ends the sharing. */
  private readonly shareable = new Map<string, Promise<Reply>>();

  constructor(
    private readonly backend: Backend,
    private readonly options: WireOptions,
  ) {}

  send(call: Call): Promise<Reply> {
    const text = JSON.stringify(call);
    const twin = this.shareable.get(text);
    if (twin) return twin;

    const reply = new Promise<Reply>((settle) => {
      this.waiting.push({ ...call, text, job: currentJob(), attempts: 0, settle });
    });
    if (isRead(call)) this.shareable.set(text, reply);
    else this.shareable.clear();
    if (!this.draining) void this.drain();
    return reply;
  }

  private async drain(): Promise<void> {
    this.draining = true;
    // Yielding first lets every caller that the last reply woke join the next request.
    for (await nextTurn(); this.waiting.length > 0; await nextTurn()) {
      await this.sendNextBatch();
    }
    this.draining = false;
  }

  private async sendNextBatch(): Promise<void> {
    let batch: Waiting[] | undefined;
    try {
      const location = await this.backend.locate((message) => {
        new Set(this.waiting.map(({ job }) => job)).forEach((job) => job.progress(message));
      });
      batch = this.takeBatch();
      log.trace({ actions: batch.map(({ action }) => action) }, 'Request to Anki');
      const writer = batch.find((call) => !isRead(call))?.job.origin;
      const replies = await withPatience(batch, this.options.timeoutMs, (timeoutMs) =>
        exchange(location, batch ?? [], { ...this.options, timeoutMs, writer }),
      );
      replies.forEach((reply, index) => batch?.[index]?.settle(reply));
    } catch (error) {
      if (error instanceof ReplyTooLarge) return this.retrySeparately(batch ?? [], error);
      const failure =
        error instanceof Failure ? error : new Failure('ankiUnreachable', messageOf(error));
      this.backend.forget();
      await this.retryOrFail(batch ?? this.takeBatch(), failure);
    }
  }

  /** The first call and those of its protocol behind it. Nothing overtakes a write. */
  private takeBatch(): Waiting[] {
    const v1 = this.waiting.slice(0, 1).some(({ action }) => isV1(action));
    const batch = new Set<Waiting>();
    let size = 0;
    let firstWrite: Waiting | undefined;
    for (const call of this.waiting) {
      const sameProtocol = isV1(call.action) === v1;
      if (!sameProtocol && isRead(call)) continue;
      size += call.text.length;
      // A v1 batch has no order, so a write travels alone there.
      const full = size > MAX_BODY_CHARACTERS || (v1 && batch.size === MAX_V1_BATCH);
      const alone = call.alone || (v1 && !isRead(call));
      if (!isRead(call)) firstWrite ??= call;
      // A request's writes become one undo step, so they must be of one tool call.
      const foreign = !isRead(call) && call.job.origin !== firstWrite?.job.origin;
      if (batch.size > 0 && (!sameProtocol || full || alone || foreign)) break;
      batch.add(call);
      this.shareable.delete(call.text);
      if (alone) break;
    }
    this.waiting = this.waiting.filter((call) => !batch.has(call));
    return [...batch];
  }

  /** Only the read whose own answer is too large fails. A write has lost its reply. */
  private retrySeparately(batch: Waiting[], failure: ReplyTooLarge): void {
    const again: Waiting[] = [];
    for (const call of batch) {
      if (!isRead(call)) call.settle(new LostReply(false, failure.message));
      else if (batch.length === 1) call.settle(failure);
      else again.push({ ...call, alone: true });
    }
    this.waiting = [...again, ...this.waiting];
  }

  private async retryOrFail(batch: Waiting[], failure: Failure): Promise<void> {
    const again: Waiting[] = [];
    let delay = 0;
    for (const call of batch) {
      if (mayRetry(call, failure)) {
        delay = Math.max(delay, RETRY_DELAYS_MS[call.attempts++] ?? 0);
        again.push(call);
      } else {
        call.settle(failure);
      }
    }
    this.waiting = [...again, ...this.waiting];
    await sleep(delay);
  }
}

/** A slow action gets more time, and progress keeps its caller from giving up. */
async function withPatience<T>(
  batch: Waiting[],
  timeoutMs: number,
  request: (timeoutMs: number) => Promise<T>,
): Promise<T> {
  const slow = batch.find((call) => call.slow);
  if (!slow) return request(timeoutMs);
  const heartbeat = setInterval(() => slow.job.progress('Anki is still working'), HEARTBEAT_MS);
  return request(Math.max(timeoutMs, SLOW_TIMEOUT_MS)).finally(() => clearInterval(heartbeat));
}

/** A write is sent again only if it never left. */
function mayRetry(call: Waiting, failure: Failure): boolean {
  const { attempts } = call;
  if (attempts >= RETRY_DELAYS_MS.length) return false;
  if (failure instanceof Unreachable) return true;
  return failure instanceof LostReply && isRead(call) && !(failure.timedOut && attempts > 0);
}
