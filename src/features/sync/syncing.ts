import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Synced } from '@/anki/client/actions/sync';
import { SyncPort } from '@/anki/ports/sync';
import type { ReadBack } from '@/changes/change';
import { WriteRunner } from '@/changes/write-runner';
import { CONFIG, type Config } from '@/config/config';
import { readOnlyRefusal } from '@/core/effect';
import { Failure, failureAsValue } from '@/core/failure';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { out, type OutputOf } from '@/features/schemas';
import type { Sync } from './sync.change';

const MEDIA_POLL_MS = 100;
const MEDIA_TRIES = 5;

const { number } = out;
const moved = z
  .object({ notes: number, cards: number, reviews: number, deletions: number })
  .optional();
export const syncOutput = {
  timestamp: out.text,
  message: out.text,
  sent: moved,
  received: moved,
  mediaSynced: out.flag.optional(),
};

@Injectable()
export class Syncing {
  constructor(
    private readonly port: SyncPort,
    private readonly runner: WriteRunner,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async sync(): Promise<OutputOf<typeof syncOutput>> {
    const { sent, received } = await this.syncCollection();
    const timestamp = new Date().toISOString();
    if (!sent || !received) {
      const message =
        'Notes, cards and reviews are in sync. Anki syncs media afterwards, and does not say when that is done.';
      return { timestamp, message };
    }
    const mediaSynced = await this.awaitMedia();
    const message = `Sent ${describeCounts(sent)}. Received ${describeCounts(received)}.${mediaSynced ? ' Media is in sync.' : ''}`;
    return { timestamp, message, sent, received, mediaSynced };
  }

  /** Only the engine reports what was sent and received. Its media sync is still running on return. */
  async syncCollection(): Promise<ReadBack<Sync>> {
    const change: Sync = { kind: 'sync' };
    currentJob().progress('Syncing the collection');
    const report = await this.runner.run(() =>
      Promise.resolve({ summary: 'Sync', changes: [change] }),
    );
    const result = report.confirmed(change);
    if (result.serverMessage) currentJob().warn(`The sync server says: ${result.serverMessage}`);
    return result;
  }

  /** The collection is synced by now, so a failure here is only a warning. */
  async awaitMedia(): Promise<boolean> {
    const failure = await this.pollMedia().catch(failureAsValue);
    if (failure)
      currentJob().warn(`Media is not fully synced, so sync again later. ${failure.message}`);
    return !failure;
  }

  /** Without an address, signs in to AnkiWeb. */
  signIn(username: string, password: string, address?: string): Promise<void> {
    // Anki drops the last part of a path that does not end in a slash.
    const endpoint = address?.replace(/\/?$/, '/') ?? null;
    return this.port.signIn(username, password, endpoint);
  }

  /** A full sync. Only the command line offers it; no tool does. */
  async replace(way: 'upload' | 'download'): Promise<{ notes: number; backup: string }> {
    // The client would also refuse, but its message names an action that the user does not know.
    const refusal = readOnlyRefusal('A full sync', 'write', this.config.readOnly);
    if (refusal) throw refusal;

    const replaced = await this.port.fullSync(way === 'upload');
    // The full sync is done, so the backup's path must be returned even if this fails.
    await this.sync().catch((error: unknown) =>
      currentJob().warn(`Media is not synced yet, so sync again. ${failureAsValue(error).message}`),
    );
    return replaced;
  }

  private async pollMedia(): Promise<undefined> {
    const job = currentJob();
    for (let tries = 1, reported = ''; !job.signal?.aborted; await sleep(MEDIA_POLL_MS)) {
      const { state, progress } = await this.port.mediaProgress();
      if (state === 'done') return;
      if (progress !== reported) job.progress(`Syncing media. ${(reported = progress)}`);
      // Another server opened the collection, which interrupts a media sync.
      if (state === 'interrupted' && tries++ === MEDIA_TRIES) break;
      if (state === 'interrupted') await this.syncCollection();
    }
    throw new Failure('ankiBusy', 'It was interrupted.');
  }
}

function describeCounts(moved: Synced['sent']): string {
  const parts = Object.entries(moved).flatMap(([what, count]) =>
    count > 0 ? counted(count, what.replace(/s$/, '')) : [],
  );
  return parts.join(', ') || 'no notes, cards or reviews';
}
