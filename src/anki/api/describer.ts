import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { Failure, failureAsValue } from '@/core/failure';
import { log } from '@/core/log';
import { AnkiClient } from '../client/client';
import { LostReply, Unreachable } from '../client/errors';
import { type Description, descriptionFrom, noApi } from './description';
import { DescriptionFile } from './description-file';

const FIRST_WAIT_MS = 5000;
/** Anki can restart with another add-on between two calls without our noticing. */
const KEPT_MS = 60_000;
const RETRY_MS = { first: 500, most: 15_000 };

/** Keeps up with what Anki says of its API v1. While Anki is away, the last description stands. */
@Injectable()
export class Describer implements OnModuleDestroy {
  description?: Description;
  /** Why Anki gave none when it was last asked. */
  failure?: Failure;
  onChange?: () => void;
  private readonly file: DescriptionFile;
  private started?: Promise<void>;
  private asking?: Promise<void>;
  private askedAt = 0;
  private retry?: NodeJS.Timeout;
  private retryMs = RETRY_MS.first;
  private isStopped = false;

  constructor(
    private readonly anki: AnkiClient,
    @Inject(CONFIG) config: Config,
  ) {
    this.file = new DescriptionFile(config);
  }

  /** Only the first use waits for Anki, and not for long. */
  async ready(): Promise<void> {
    await (this.started ??= this.start());
    if (Date.now() - this.askedAt > KEPT_MS) void this.refresh();
  }

  refresh(): Promise<void> {
    return (this.asking ??= this.ask().finally(() => (this.asking = undefined)));
  }

  onModuleDestroy(): void {
    this.isStopped = true;
    clearTimeout(this.retry);
  }

  private async start(): Promise<void> {
    this.adopt(await this.file.read());
    await Promise.race([this.refresh(), sleep(FIRST_WAIT_MS, undefined, { ref: false })]);
  }

  private async ask(): Promise<void> {
    clearTimeout(this.retry);
    this.askedAt = Date.now();
    const answer = await this.anki
      .send({ action: 'api.describe', effect: 'read', params: {} })
      .then(descriptionFrom)
      .catch(failureAsValue);
    if (answer instanceof Failure) return this.fail(answer);

    this.failure = undefined;
    this.retryMs = RETRY_MS.first;
    if (this.adopt(answer)) await this.file.write(answer);
  }

  private fail(cause: Failure): void {
    if (this.isStopped) return;
    const lacksApi = cause.code === 'unsupported';
    const failure = lacksApi ? noApi() : cause;
    if (failure.message !== this.failure?.message) log.warn(failure.explanation);
    this.failure = failure;
    if (lacksApi) this.adopt(undefined);

    // Opening or updating Anki mends these, and clients want to hear of it.
    if (lacksApi || cause instanceof Unreachable || cause instanceof LostReply) {
      this.retry = setTimeout(() => void this.refresh(), this.retryMs).unref();
      this.retryMs = Math.min(this.retryMs * 2, RETRY_MS.most);
    }
  }

  private adopt(description: Description | undefined): boolean {
    if (JSON.stringify(description) === JSON.stringify(this.description)) return false;
    this.description = description;
    this.onChange?.();
    return true;
  }
}
