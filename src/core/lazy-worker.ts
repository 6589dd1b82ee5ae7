import { once } from 'node:events';
import { join } from 'node:path';
import { type ResourceLimits, Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { Failure } from './failure';
import { PACKAGE_ROOT } from './package';
import type { WorkerMethods, WorkerReply, WorkerRequest } from './worker-messages';

interface Options {
  /** The thread ends after this long without a call, which gives its memory back. */
  idleMs?: number;
  resourceLimits?: ResourceLimits;
}

interface CallOptions {
  /** Counted from when the thread takes up the call. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** The thread crashed, or passed its limit of memory or time. The next call starts a new one. */
export class WorkerStopped extends Error {
  constructor(
    readonly timedOut: boolean,
    cause: unknown,
  ) {
    super(timedOut ? 'A worker ran out of time.' : 'A worker crashed.', { cause });
  }
}

/** Runs the functions of `NAME.worker.ts` in a thread that starts on first use, one call at a time. */
export class LazyWorker<Methods extends WorkerMethods> {
  private readonly inTurn = pLimit(1);
  private thread?: Worker;
  private idleTimer?: NodeJS.Timeout;

  constructor(
    private readonly name: string,
    private readonly options: Options = {},
  ) {}

  call<M extends keyof Methods & string>(
    method: M,
    args: Parameters<Methods[M]>,
    options: CallOptions = {},
  ): Promise<Awaited<ReturnType<Methods[M]>>> {
    return this.inTurn(async () => {
      options.signal?.throwIfAborted();
      const reply = await this.send({ method, args }, options);
      if ('result' in reply) return reply.result;
      const { code, message, hint } = reply.error;
      throw code ? new Failure(code, message, hint) : new Error(message);
    }) as Promise<Awaited<ReturnType<Methods[M]>>>;
  }

  private async send(
    request: WorkerRequest,
    { timeoutMs, signal }: CallOptions,
  ): Promise<WorkerReply> {
    clearTimeout(this.idleTimer);
    const interruption = new AbortController();
    const interrupt = (): void => interruption.abort();
    const isNew = !this.thread;
    const thread = (this.thread ??= this.start());
    const message = (): Promise<unknown[]> =>
      once(thread, 'message', { signal: interruption.signal });
    let timer: NodeJS.Timeout | undefined;
    let timedOut = false;
    signal?.addEventListener('abort', interrupt);
    thread.once('exit', interrupt).ref();
    try {
      if (isNew) await message();
      if (timeoutMs) timer = setTimeout(() => ((timedOut = true), interrupt()), timeoutMs);
      thread.postMessage(request);
      return (await message())[0] as WorkerReply;
    } catch (error) {
      this.stop();
      signal?.throwIfAborted();
      throw new WorkerStopped(timedOut, error);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', interrupt);
      thread.off('exit', interrupt).unref();
      this.idleTimer = setTimeout(() => this.stop(), this.options.idleMs ?? 60_000).unref();
    }
  }

  private start(): Worker {
    const thread = new Worker(join(PACKAGE_ROOT, 'dist', 'workers', `${this.name}.worker.mjs`), {
      resourceLimits: this.options.resourceLimits,
    });
    const forget = (): void => {
      if (this.thread === thread) this.thread = undefined;
    };
    return thread.on('error', forget).on('exit', forget);
  }

  private stop(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }
}
