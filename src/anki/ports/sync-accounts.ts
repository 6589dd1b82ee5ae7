import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { SyncAccount } from '../client/actions/sync';
import { Backend } from '../client/backend';
import { CONFIG, type Config } from '@/config/config';
import { SIGN_IN } from '@/core/advice';
import { Failure } from '@/core/failure';
import { ifMissing, keyFor, writePrivately } from '@/core/files';
import { currentJob } from '@/core/job';
import { keepSecret } from '@/core/log';

const FORMAT = 1;
const stored = z.object({
  format: z.literal(FORMAT),
  key: z.string(),
  endpoint: z.string().nullable(),
});

/** The sync key of the collection that our own engine opens. The password is never kept. */
@Injectable()
export class SyncAccounts {
  private readonly file: string;

  constructor(
    private readonly backend: Backend,
    @Inject(CONFIG) private readonly config: Config,
  ) {
    this.file = join(config.home, 'sync', `${keyFor(config.engineCollection.file)}.json`);
  }

  /** Nothing for desktop Anki, which has an account of its own. */
  async current(): Promise<SyncAccount | undefined> {
    const { kind } = await this.backend.locate((message) => currentJob().progress(message));
    if (kind === 'desktop') return undefined;
    this.refuseSample();
    const text = await readFile(this.file, 'utf8').catch(ifMissing);
    const { data } = stored.safeParse(text && parsed(text));
    if (!data) {
      throw new Failure(
        'unauthorized',
        'Nothing was synced, because this collection is not signed in.',
        SIGN_IN,
      );
    }
    keepSecret(data.key);
    return { key: data.key, endpoint: data.endpoint };
  }

  refuseSample(): void {
    if (!this.config.engineCollection.isSample) return;
    throw new Failure(
      'unsupported',
      'The sample collection never syncs.',
      'Start the server with --collection FILE, or open desktop Anki.',
    );
  }

  save(account: SyncAccount): Promise<void> {
    keepSecret(account.key);
    return writePrivately(this.file, JSON.stringify({ format: FORMAT, ...account }));
  }

  forget(): Promise<void> {
    return rm(this.file, { force: true });
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
