import { z } from 'zod';
import type { Synced } from '@/anki/client/actions/sync';
import { LostReply } from '@/anki/client/errors';
import { callForEach } from '@/anki/ports/batch';
import type { ChangeKind } from '@/changes/change';
import { onEverything } from '@/changes/dependencies';
import { Failure } from '@/core/failure';
import { fullSyncDue } from './full-sync-due';

/** A sync. Anki does not report what it changed, so it cannot be undone. */
const schema = z.object({ kind: z.literal('sync') });

export type Sync = z.output<typeof schema>;

export const syncChange: ChangeKind<Sync, Partial<Synced>> = {
  schema,
  label: 'Syncing',
  chunkSize: 1,
  forcesFullSync: false,
  savesTypingFirst: false,
  dependencies: onEverything,
  journalFacts: null,
  check: null,

  apply: (changes, { sync }) =>
    callForEach(changes, async () => {
      const synced = await sync.syncCollection();
      if (synced && synced.fullSync !== 'none') throw fullSyncDue(synced);
      return synced ?? {};
    }),

  /** Anki's reply is all the evidence there is. */
  async readBack(_, __, { replies }) {
    return (await replies).map((reply) => {
      if (!(reply instanceof LostReply)) return reply as Partial<Synced>;
      throw new Failure(
        'outcomeUnknown',
        reply.message,
        'A sync is made whole or not at all, so sync again.',
      );
    });
  },

  undo: null,
};
