import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { LostReply } from '@/anki/errors';
import { Failure } from '@/core/failure';
import { fullSyncDue } from '../../sync/full-sync-due';
import { SyncAccounts } from '../../sync/sync-accounts';
import type { Seen, Sync } from '../change';
import type { Reply, Writer } from '../writer';

@Injectable()
export class SyncWriter implements Writer<Sync> {
  readonly pace = { first: 1, label: 'Syncing' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly accounts: SyncAccounts,
  ) {}

  send(changes: Sync[]): Promise<Seen<Sync>>[] {
    return changes.map(async () => {
      const account = await this.accounts.current();
      if (!account) return this.anki.call('sync').then(() => ({}));
      const synced = await this.anki.call('engine.sync', { account });
      if (synced.newEndpoint)
        await this.accounts.save({ ...account, endpoint: synced.newEndpoint });
      if (synced.fullSync !== 'none') throw fullSyncDue(synced);
      return synced;
    });
  }

  /** Anki's reply is all the evidence there is. */
  async readBack(_: Sync[], replies: Promise<Reply[]>): Promise<Seen<Sync>[]> {
    return (await replies).map((reply) => {
      if (!(reply instanceof LostReply))
        return reply instanceof Failure ? {} : (reply.result as Seen<Sync>);
      throw new Failure(
        'outcomeUnknown',
        reply.message,
        'A sync is made whole or not at all, so sync again.',
      );
    });
  }
}
