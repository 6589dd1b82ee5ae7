import { type EventLoopUtilization, performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { messageOf } from '@/core/failure';
import { currentJob } from '@/core/job';
import { log } from '@/core/log';
import { ModelStore } from './model-store';
import { type ModelName, vectorFileOf } from './models';
import { NoteIndex } from './note-index';

/** So many are sorted by length, which keeps the padding in a batch small. */
const TEXTS_PER_ROUND = 512;
/** A call's topics wait for one step, which takes about a fifth of a second. */
const CHARACTERS_PER_STEP = 1200;
const BUSY_SHARE = 0.08;
const REST_MS = 400;
/** A server that is never idle still gets its index. */
const MAX_RESTS = 5;
/** Long enough to learn that there is no network. */
const CONNECTING_MS = 2000;

interface Order {
  /** The catalog. */
  file: string;
  model: ModelName;
  /** These notes come first. */
  ids: number[];
  /** They are all of the collection's. */
  isWhole: boolean;
}

/** Gets the model and makes the notes' vectors, in the background. */
@Injectable()
export class VectorMaker {
  /** Why the work last stopped short. */
  problem?: string;
  /** The newest order, until it is done. */
  private order?: Order;
  private running?: Promise<void>;
  private onOrder?: () => void;

  constructor(
    private readonly index: NoteIndex,
    private readonly models: ModelStore,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** Returns at once if the model is there, and else when its download is under way or has failed. */
  async start(order: Order): Promise<void> {
    this.order = order;
    this.onOrder?.();
    this.running ??= this.index.detached(() => this.work());
    const deadline = performance.now() + CONNECTING_MS;
    const isConnecting = (): boolean =>
      !this.models.has(order.model) && this.models.progressOf(order.model).done === 0;
    while (this.order && isConnecting() && performance.now() < deadline) await sleep(20);
  }

  private async work(): Promise<void> {
    let failure = '';
    try {
      while (this.order) {
        const { order } = this;
        failure = 'The model could not be downloaded';
        if (!this.models.has(order.model)) {
          await this.models.download(order.model);
          this.problem = undefined;
        }
        failure = 'Indexing stopped';
        await this.fulfil(order);
        if (this.order === order) this.order = undefined;
      }
    } catch (error) {
      this.problem = `${failure} (${messageOf(error)})`;
      if (!currentJob().signal?.aborted) log.warn(this.problem);
    } finally {
      this.order = this.running = undefined;
    }
  }

  /** It gives way to a newer order. */
  private async fulfil(order: Order): Promise<void> {
    const { file, model, ids, isWhole } = order;
    await this.embedMissing(order, ids);
    if (isWhole || this.order !== order) return;
    await Promise.race([
      this.index.updateGently(file),
      new Promise<void>((resolve) => (this.onOrder = resolve)),
    ]);
    // A deck of Japanese is no reason to run the slower model over a collection in English.
    if ((await this.index.worker.call('modelFor', [file])) === model)
      await this.embedMissing(order);
  }

  private async embedMissing(order: Order, ids?: number[]): Promise<void> {
    const { worker } = this.index;
    const vectorFile = vectorFileOf(this.config.home, order.model);
    while (this.order === order) {
      const round = await worker.call('withoutVectors', [
        order.file,
        vectorFile,
        TEXTS_PER_ROUND,
        ids,
      ]);
      if (round.length === 0) return;
      for (const step of stepsOf(round)) {
        if (this.order !== order) return;
        const load = performance.eventLoopUtilization();
        const vectors = await this.models.embed(order.model, [...step.values()]);
        await worker.call('addVectors', [vectorFile, [...step.keys()], vectors]);
        this.problem = undefined;
        await giveWay(load);
      }
    }
  }
}

/** Rests while the server is answering calls, which shows in its main thread's load since `earlier`. */
async function giveWay(earlier: EventLoopUtilization): Promise<void> {
  for (let rests = 0, since = earlier; rests < MAX_RESTS; rests++) {
    if (performance.eventLoopUtilization(since).utilization < BUSY_SHARE) return;
    since = performance.eventLoopUtilization();
    await sleep(REST_MS, undefined, { signal: currentJob().signal });
  }
}

function* stepsOf(texts: [key: number, text: string][]): Generator<Map<number, string>> {
  let step = new Map<number, string>();
  for (const [key, text] of texts.toSorted(([, a], [, b]) => a.length - b.length)) {
    if (step.size * text.length > CHARACTERS_PER_STEP) {
      yield step;
      step = new Map();
    }
    step.set(key, text);
  }
  yield step;
}
