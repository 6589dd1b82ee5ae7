import { existsSync } from 'node:fs';
import { Inject, Injectable } from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { currentJob } from '@/core/job';
import { LazyWorker } from '@/core/lazy-worker';
import { sum } from '@/core/lists';
import type { EmbeddingMethods } from './embedding.worker';
import type { DownloadMethods } from './model-download.worker';
import { filesOf, type ModelName, placeOf } from './models';
import { THRIFTY_HEAP } from './worker-limits';

/** Downloads the sentence models, and runs them. */
@Injectable()
export class ModelStore {
  private readonly downloader = new LazyWorker<DownloadMethods>('model-download', { idleMs: 1000 });
  private readonly embedder = new LazyWorker<EmbeddingMethods>('embedding', {
    resourceLimits: THRIFTY_HEAP,
  });
  /** The bytes received of each running download. */
  private readonly received = new Map<ModelName, Int32Array>();

  constructor(@Inject(CONFIG) private readonly config: Config) {}

  has(model: ModelName): boolean {
    return filesOf(model).every((file) => existsSync(placeOf(this.config.home, model, file)));
  }

  async download(model: ModelName): Promise<void> {
    const { home, modelHub } = this.config;
    const received = new Int32Array(new SharedArrayBuffer(4));
    this.received.set(model, received);
    await this.downloader
      .call('download', [home, model, received, modelHub], { signal: currentJob().signal })
      .finally(() => this.received.delete(model));
  }

  /** In megabytes. */
  progressOf(model: ModelName): { done: number; total: number } {
    const total = sum(filesOf(model).map(({ bytes }) => bytes));
    const done = this.received.get(model)?.[0] ?? 0;
    return { done: Math.round(done / 1e6), total: Math.round(total / 1e6) };
  }

  embed(model: ModelName, texts: string[]): Promise<Float32Array[]> {
    const { home, modelThreads: threads } = this.config;
    return this.embedder.call('embed', [{ home, threads }, model, texts], {
      signal: currentJob().signal,
    });
  }
}
