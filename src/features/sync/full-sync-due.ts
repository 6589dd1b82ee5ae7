import type { Synced } from '@/anki/client/actions/sync';
import { Failure } from '@/core/failure';
import { counted } from '@/core/numbers';

/** Nothing was synced, because Anki requires a full sync in which one side replaces the other. */
export class FullSyncDue extends Failure {
  constructor(
    readonly way: Synced['fullSync'],
    message: string,
    hint: string,
  ) {
    super('conflict', `${message} That takes a full sync, so nothing was synced.`, hint);
  }
}

export function fullSyncDue({ fullSync, notes, sent }: Synced): FullSyncDue {
  const run = (flag: string): string => `"anki-mcp sync --${flag}"`;
  if (fullSync === 'upload') {
    const hint = `The user can run ${run('upload')}, which discards nothing.`;
    return new FullSyncDue(fullSync, 'The sync server has no collection yet.', hint);
  }
  if (fullSync === 'download') {
    const hint = `The user can run ${run('download')}. Uploading instead would discard all that the server has.`;
    return new FullSyncDue(
      fullSync,
      'The collection here has no cards, and the sync server has some.',
      hint,
    );
  }
  return new FullSyncDue(
    fullSync,
    'The collection here and the one on the sync server cannot be merged.',
    `Only the user can choose. ${run('upload')} keeps the ${counted(notes, 'note')} here, and discards all that only the server's copy has. ` +
      `${run('download')} keeps the server's, and discards all that only this copy has: at least the ${counted(sent.notes, 'note')}, ${counted(sent.cards, 'card')} and ${counted(sent.reviews, 'review')} changed since the last sync, and more if another device has replaced the server's copy. ` +
      'Both back up first.',
  );
}
