import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import type { SyncAccount, Synced } from '@/anki/actions/sync';
import { AnkiClient } from '@/anki/client';
import { backupFolderOf } from '@/anki/engine/engine-process';
import { CONFIG, type Config } from '@/config/config';
import { readOnlyRefusal } from '@/core/effect';
import { Failure, failureAsValue } from '@/core/failure';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import type { Seen, Sync } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { SyncAccounts } from './sync-accounts';

const MEDIA_POLL_MS = 100;
const MEDIA_TRIES = 5;

interface Outcome extends Partial<Pick<Synced, 'sent' | 'received'>> {
  timestamp: string;
  message: string;
  mediaSynced?: boolean;
}

@Injectable()
export class Syncing {
  constructor(
    private readonly anki: AnkiClient,
    private readonly accounts: SyncAccounts,
    private readonly road: WriteRoad,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async sync(): Promise<Outcome> {
    const { sent, received } = await this.syncCollection();
    const timestamp = new Date().toISOString();
    if (!sent || !received) {
      const message =
        'Notes, cards and reviews are in sync. Anki syncs media afterwards, and does not say when that is done.';
      return { timestamp, message };
    }
    const mediaSynced = await this.awaitMedia();
    const message = `Sent ${inWords(sent)}. Received ${inWords(received)}.${mediaSynced ? ' Media is in sync.' : ''}`;
    return { timestamp, message, sent, received, mediaSynced };
  }

  /** Only our own engine says what moved. Its media sync is still under way afterwards. */
  async syncCollection(): Promise<Seen<Sync>> {
    const change: Sync = { kind: 'sync' };
    currentJob().progress('Syncing the collection');
    const report = await this.road.run(() =>
      Promise.resolve({ summary: 'Sync', changes: [change] }),
    );
    const seen = report.confirmed(change);
    if (seen.serverMessage) currentJob().warn(`The sync server says: ${seen.serverMessage}`);
    return seen;
  }

  /** The collection is synced by now, so a failure here is only a warning. */
  async awaitMedia(): Promise<boolean> {
    const failure = await this.followMedia().catch(failureAsValue);
    if (failure)
      currentJob().warn(`Media is not fully synced, so sync again later. ${failure.message}`);
    return !failure;
  }

  /** With no address, it is AnkiWeb. */
  async signIn(username: string, password: string, address?: string): Promise<void> {
    this.accounts.refuseSample();
    // Anki drops the last part of a path that does not end in a slash.
    const endpoint = address?.replace(/\/?$/, '/') ?? null;
    const { key } = await this.anki.call('engine.signIn', { username, password, endpoint });
    await this.accounts.save({ key, endpoint });
  }

  /** A full sync. It is for a person at a shell, and no tool leads here. */
  async replace(way: 'upload' | 'download'): Promise<{ notes: number; backup: string }> {
    // The client would refuse it too, but by an action's name that the user has never seen.
    const refusal = readOnlyRefusal('A full sync', 'write', this.config.readOnly);
    if (refusal) throw refusal;
    const account = (await this.accounts.current()) as SyncAccount;
    const name = `${new Date().toISOString().replace(/\W/g, '')}-${way === 'upload' ? 'server' : 'local'}.colpkg`;
    const backup = join(backupFolderOf(this.config), 'replaced', name);
    const { notes } = await this.anki.call('engine.fullSync', {
      account,
      upload: way === 'upload',
      backup,
    });
    // One side is replaced by now, and its backup must be named whatever follows.
    await this.sync().catch((error: unknown) =>
      currentJob().warn(`Media is not synced yet, so sync again. ${failureAsValue(error).message}`),
    );
    return { notes, backup };
  }

  private async followMedia(): Promise<undefined> {
    const job = currentJob();
    for (let tries = 1, told = ''; !job.signal?.aborted; await sleep(MEDIA_POLL_MS)) {
      const { state, progress } = await this.anki.call('engine.getMediaSync');
      if (state === 'done') return;
      if (progress !== told) job.progress(`Syncing media. ${(told = progress)}`);
      // Another server took its turn on the collection, which stops a media sync.
      if (state === 'interrupted' && tries++ === MEDIA_TRIES) break;
      if (state === 'interrupted') await this.syncCollection();
    }
    throw new Failure('ankiBusy', 'It was interrupted.');
  }
}

function inWords(moved: Synced['sent']): string {
  const parts = Object.entries(moved).flatMap(([what, count]) =>
    count > 0 ? counted(count, what.replace(/s$/, '')) : [],
  );
  return parts.join(', ') || 'no notes, cards or reviews';
}
