import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { Failure, type FailureCode, messageOf } from '@/core/failure';
import { currentJob, type Job, runJob } from '@/core/job';
import { log } from '@/core/log';
import type { Plan } from '@/changes/change';
import { WriteRunner } from '@/changes/write-runner';
import { Syncing } from './syncing';

const AFTER_WRITE_MS = 3000;
/** Longer, because a rating cannot be undone after a sync, and more ratings usually follow. */
const AFTER_RATING_MS = 60_000;
const MEDIA_AT_EXIT_MS = 20_000;
const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 600_000;
const NOT_RETRIED: FailureCode[] = ['conflict', 'unauthorized', 'unsupported'];

/** `--auto-sync`: syncs before the first call after an idle period, and shortly after writes. */
@Injectable()
export class AutoSync implements OnModuleDestroy {
  private isOn: boolean;
  private lastCallAt = -Infinity;
  private syncBeforeCall?: Promise<void>;
  private pending?: NodeJS.Timeout;
  private retryMs = FIRST_RETRY_MS;
  private media?: Promise<unknown>;
  /** Why the latest sync failed. Cleared once a result has reported it. */
  private failure?: string;
  /** Warnings from a background sync, which the next result reports. */
  private readonly warnings = new Set<string>();

  constructor(
    private readonly syncing: Syncing,
    runner: WriteRunner,
    @Inject(CONFIG) private readonly config: Config,
  ) {
    this.isOn = config.autoSync && config.readOnly !== 'strict';
    if (this.isOn) runner.onWrite((plan) => this.afterWrite(plan));
  }

  async beforeCall(): Promise<void> {
    if (!this.isOn) return;
    const job = currentJob();
    const wasQuiet = Date.now() - this.lastCallAt >= this.config.syncQuietSeconds * 1000;
    this.lastCallAt = Date.now();
    if (job.origin?.tool === 'sync') return;
    if (wasQuiet) this.syncBeforeCall = this.syncInBackground((message) => job.progress(message));
    await this.syncBeforeCall;
    for (const warning of this.warnings) job.warn(warning);
    if (this.failure) job.warn(this.failure);
    this.warnings.clear();
    this.failure = undefined;
  }

  /** Syncs pending writes before the server exits. */
  async onModuleDestroy(): Promise<void> {
    this.isOn = false;
    if (this.pending) await this.syncInBackground();
    await Promise.race([this.media, sleep(MEDIA_AT_EXIT_MS, undefined, { ref: false })]);
  }

  private afterWrite({ changes }: Plan): void {
    if (changes.some(({ kind }) => kind === 'sync')) return;
    this.syncSoon(
      changes.every(({ kind }) => kind === 'rating') ? AFTER_RATING_MS : AFTER_WRITE_MS,
    );
  }

  /** A write that does not go through the runner calls this itself. */
  syncSoon(delay = AFTER_WRITE_MS): void {
    if (!this.isOn) return;
    clearTimeout(this.pending);
    this.pending = setTimeout(() => void this.syncInBackground(), delay).unref();
  }

  /** Resolves once the collection is synced. Media can take an hour, so it continues in the background. */
  private syncInBackground(progress: Job['progress'] = () => undefined): Promise<void> {
    clearTimeout(this.pending);
    this.pending = undefined;
    return runJob({ progress, warn: this.warn }, () => this.syncing.syncCollection()).then(
      ({ sent }) => {
        [this.failure, this.retryMs] = [undefined, FIRST_RETRY_MS];
        if (sent) this.watchMedia();
      },
      (error: unknown) => this.handleFailure(error),
    );
  }

  /** Polling keeps the collection open. A running media sync misses newer files, so another is scheduled. */
  private watchMedia(): void {
    if (this.media) return void this.media.then(() => this.syncSoon());
    const job = { progress: () => undefined, warn: this.warn };
    this.media = runJob(job, () => this.syncing.awaitMedia())
      .catch((error: unknown) => this.handleFailure(error))
      .finally(() => (this.media = undefined));
  }

  /** Schedules a retry, since no later call may come, unless the user has to fix the cause. */
  private handleFailure(error: unknown): void {
    this.failure = `The automatic sync failed. ${error instanceof Failure ? error.explanation : messageOf(error)}`;
    log.warn(this.failure);
    if (error instanceof Failure && NOT_RETRIED.includes(error.code)) return;
    this.syncSoon(this.retryMs);
    this.retryMs = Math.min(this.retryMs * 2, LAST_RETRY_MS);
  }

  private readonly warn = (warning: string): void => {
    log.warn(warning);
    this.warnings.add(warning);
  };
}
