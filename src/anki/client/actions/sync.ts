import { z } from 'zod';
import { ignored, slow, takes } from './action';

export interface SyncAccount {
  key: string;
  /** `null` is AnkiWeb. */
  endpoint: string | null;
}

const count = z.number();
const moved = z.object({ notes: count, cards: count, reviews: count, deletions: count });

const synced = z.object({
  /** Unless it is `none`, nothing was synced. */
  fullSync: z.enum(['none', 'upload', 'download', 'either']),
  sent: moved,
  received: moved,
  /** In the collection here. */
  notes: count,
  newEndpoint: z.string().nullable(),
  serverMessage: z.string(),
});
export type Synced = z.output<typeof synced>;

export const SYNC_ACTIONS = {
  /** Never a full sync: it fails if one is due. */
  sync: slow(takes()('study', ignored)),
  'engine.signIn': slow(
    takes<{ username: string; password: string; endpoint: string | null }>()(
      'study',
      z.object({ key: z.string() }),
    ),
  ),
  /** Media goes on syncing afterwards. */
  'engine.sync': slow(takes<{ account: SyncAccount }>()('study', synced)),
  'engine.getMediaSync': takes()(
    'read',
    z.object({ state: z.enum(['active', 'done', 'interrupted']), progress: z.string() }),
  ),
  'engine.fullSync': slow(
    takes<{ account: SyncAccount; upload: boolean; backup: string }>()(
      'write',
      z.object({ notes: count }),
    ),
  ),
};
