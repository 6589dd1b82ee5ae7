import { join } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { backupFolderOf } from '../backends/engine-process';
import type { ResultOf } from '../client/actions';
import type { SyncAccount, Synced } from '../client/actions/sync';
import { AnkiClient } from '../client/client';
import { SyncAccounts } from './sync-accounts';

/** Desktop Anki syncs with its own account, and our headless engine with the one that we keep. */
@Injectable()
export class SyncPort {
  constructor(
    private readonly anki: AnkiClient,
    private readonly accounts: SyncAccounts,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** Only the headless engine says what moved. Media goes on syncing afterwards. */
  async syncCollection(): Promise<Synced | undefined> {
    const account = await this.accounts.current();
    if (!account) return void (await this.anki.call('sync'));
    const synced = await this.anki.call('engine.sync', { account });
    if (synced.newEndpoint) await this.accounts.save({ ...account, endpoint: synced.newEndpoint });
    return synced;
  }

  async signIn(username: string, password: string, endpoint: string | null): Promise<void> {
    this.accounts.refuseSample();
    const { key } = await this.anki.call('engine.signIn', { username, password, endpoint });
    await this.accounts.save({ key, endpoint });
  }

  /** Replaces one side, after saving it as `backup`. */
  async fullSync(upload: boolean): Promise<{ notes: number; backup: string }> {
    const name = `${new Date().toISOString().replace(/\W/g, '')}-${upload ? 'server' : 'local'}.colpkg`;
    const backup = join(backupFolderOf(this.config), 'replaced', name);
    const account = (await this.accounts.current()) as SyncAccount;
    const { notes } = await this.anki.call('engine.fullSync', { account, upload, backup });
    return { notes, backup };
  }

  mediaProgress(): Promise<ResultOf<'engine.getMediaSync'>> {
    return this.anki.call('engine.getMediaSync');
  }
}
