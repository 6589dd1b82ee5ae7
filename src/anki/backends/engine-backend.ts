import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Config } from '@/config/config';
import { currentJob } from '@/core/job';
import { keepSecret } from '@/core/log';
import type { Backend, Location, ProgressListener } from '../client/backend';
import { type EngineProcess, startEngine } from './engine-process';

interface Running {
  engine: EngineProcess;
  location: Location;
}

/** An engine of our own, started on first use and again whenever it has died. */
export class EngineBackend implements Backend {
  private running?: Promise<Running>;
  private readonly stopping = new AbortController();
  private readonly listeners = new Set<ProgressListener>();

  constructor(private readonly config: Config) {}

  async locate(onProgress: ProgressListener): Promise<Location> {
    this.listeners.add(onProgress);
    try {
      return (await (this.running ??= this.start())).location;
    } finally {
      this.listeners.delete(onProgress);
    }
  }

  forget(): void {
    // The end of the process says when to start anew.
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    const running = await this.running?.catch(() => undefined);
    await running?.engine.stop();
  }

  private async start(): Promise<Running> {
    const { file, isSample } = this.config.engineCollection;
    // A slip in the path would otherwise look like a collection that has lost its cards.
    if (!isSample && !existsSync(file)) {
      currentJob().warn(`${file} did not exist, so a new, empty collection was made there.`);
    }
    const key = randomBytes(32).toString('hex');
    keepSecret(key);
    const starting = startEngine(this.config, {
      port: 0,
      key,
      signal: this.stopping.signal,
      onProgress: (message) => this.listeners.forEach((listener) => listener(message)),
    });
    const clear = (): void => void (this.running = undefined);
    starting.then(({ exited }) => exited).then(clear, clear);

    const engine = await starting;
    const kind = isSample ? 'sample' : 'embedded';
    return { engine, location: { kind, file, url: engine.url, key } };
  }
}
