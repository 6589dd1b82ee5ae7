import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { Failure, type FailureCode, messageOf } from '@/core/failure';
import { currentJob, type Job, runJob } from '@/core/job';
import { log } from '@/core/log';
import type { Plan } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { Syncing } from './syncing';

const AFTER_WRITE_MS = 3000;
/** A sync ends the chance to undo a rating, and more ratings usually follow. */
const AFTER_RATING_MS = 60_000;
const MEDIA_AT_EXIT_MS = 20_000;
const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 600_000;
const NEEDS_A_PERSON: FailureCode[] = ['conflict', 'unauthorized', 'unsupported'];

/** `--auto-sync`: before the first call after a quiet spell, and shortly after writes. */
@Injectable()
export class AutoSync implements OnModuleDestroy {
  private isOn: boolean;
  private lastCallAt = -Infinity;
  private catchingUp?: Promise<void>;
  private pending?: NodeJS.Timeout;
  private retryMs = FIRST_RETRY_MS;
  private media?: Promise<unknown>;
  /** Why the latest sync failed, until a result has told of it. */
  private failure?: string;
  /** Of a sync that no call was waiting for. The next result tells of them. */
  private readonly warnings = new Set<string>();

  constructor(
    private readonly syncing: Syncing,
    road: WriteRoad,
    @Inject(CONFIG) private readonly config: Config,
  ) {
    this.isOn = config.autoSync && config.readOnly !== 'strict';
    if (this.isOn) road.onWrite((plan) => this.afterWrite(plan));
  }

  async beforeCall(): Promise<void> {
    if (!this.isOn) return;
    const job = currentJob();
    const wasQuiet = Date.now() - this.lastCallAt >= this.config.syncQuietSeconds * 1000;
    this.lastCallAt = Date.now();
    if (job.origin?.tool === 'sync') return;
    if (wasQuiet) this.catchingUp = this.syncQuietly((message) => job.progress(message));
    await this.catchingUp;
    for (const warning of this.warnings) job.warn(warning);
    if (this.failure) job.warn(this.failure);
    this.warnings.clear();
    this.failure = undefined;
  }

  /** What was written last must not wait for the next start. */
  async onModuleDestroy(): Promise<void> {
    this.isOn = false;
    if (this.pending) await this.syncQuietly();
    await Promise.race([this.media, sleep(MEDIA_AT_EXIT_MS, undefined, { ref: false })]);
  }

  private afterWrite({ changes }: Plan): void {
    if (changes.some(({ kind }) => kind === 'sync')) return;
    this.syncSoon(
      changes.every(({ kind }) => kind === 'rating') ? AFTER_RATING_MS : AFTER_WRITE_MS,
    );
  }

  /** A write that does not take the road calls this itself. */
  syncSoon(delay = AFTER_WRITE_MS): void {
    if (!this.isOn) return;
    clearTimeout(this.pending);
    this.pending = setTimeout(() => void this.syncQuietly(), delay).unref();
  }

  /** A call waits for notes and cards alone, since media can take an hour. */
  private syncQuietly(progress: Job['progress'] = () => undefined): Promise<void> {
    clearTimeout(this.pending);
    this.pending = undefined;
    return runJob({ progress, warn: this.warn }, () => this.syncing.syncCollection()).then(
      ({ sent }) => {
        [this.failure, this.retryMs] = [undefined, FIRST_RETRY_MS];
        if (sent) this.followMedia();
      },
      (error: unknown) => this.failed(error),
    );
  }

  /** Following it keeps the collection open. One that is under way misses newer files, so it runs again. */
  private followMedia(): void {
    if (this.media) return void this.media.then(() => this.syncSoon());
    const job = { progress: () => undefined, warn: this.warn };
    this.media = runJob(job, () => this.syncing.awaitMedia())
      .catch((error: unknown) => this.failed(error))
      .finally(() => (this.media = undefined));
  }

  /** No later call may come, so it tries again by itself, unless it takes a person. */
  private failed(error: unknown): void {
    this.failure = `The automatic sync failed. ${error instanceof Failure ? error.explanation : messageOf(error)}`;
    log.warn(this.failure);
    if (error instanceof Failure && NEEDS_A_PERSON.includes(error.code)) return;
    this.syncSoon(this.retryMs);
    this.retryMs = Math.min(this.retryMs * 2, LAST_RETRY_MS);
  }

  private readonly warn = (warning: string): void => {
    log.warn(warning);
    this.warnings.add(warning);
  };
}
