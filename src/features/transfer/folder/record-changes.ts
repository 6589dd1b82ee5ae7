import { randomBytes } from 'node:crypto';
import { thing } from '@/changes/dependencies';
import { unique } from '@/core/lists';
import { isInside } from '@/features/files/user-files';
import type { CardPlan } from './card-plans';
import { type FolderRecord, newRecordName } from './folder-record';
import { isSameEntry, type LinkChange, SETTINGS } from './link.change';
import type { LinkedNote } from './linked-notes';

interface Place {
  path: string;
  deck: string;
  deckId?: number;
  unmarkedCards?: boolean;
}

/** The changes that bring a folder's record up to date. A note's new id alone is not worth a write. */
export function recordChanges(
  record: FolderRecord | undefined,
  { path, deck, deckId, unmarkedCards }: Place,
  plans: CardPlan[],
  dropped: LinkedNote[],
): LinkChange[] {
  const shared = { kind: 'folderLink', record: record?.name ?? newRecordName() } as const;
  const stem = randomBytes(4).toString('hex');
  const links = plans.flatMap(({ key, link, noteId, changes }, index): LinkChange | [] => {
    const before = (key && record?.links.get(key)) || null;
    if (link === undefined || (isSameEntry(before, link) && changes.length === 0)) return [];
    const addition = changes.find((change) => change.kind === 'noteAddition');
    const cards = changes.flatMap((change) => ('cardId' in change ? change.cardId : []));
    return {
      ...{ ...shared, key: key ?? stem + index, before },
      after: link && { ...link, noteId: noteId ?? link.noteId },
      needs: [...(noteId ? [thing.note(noteId)] : []), ...cards.map(thing.card)],
      added: addition && { after: addition.after, twins: addition.twins },
    };
  });
  const changes = [
    ...links.filter(({ before, after }) => !isSameEntry(before, after)),
    ...dropped.map(({ key, link }) => ({ ...shared, key, before: link, after: null })),
  ];

  const before = record?.settings ?? null;
  // After a renaming the first name is kept, so that the call that the user knows goes on working.
  const isRenamed = before && deckId !== undefined && before.deckId === deckId;
  // A folder that is now a part of this one would miss all the other cards.
  const paths = (before?.paths ?? []).filter((old) => old === path || !isInside(old, path));
  const after = {
    paths: unique([...paths, path]),
    deckName: isRenamed ? before.deckName : deck,
    deckId,
    unmarkedCards: unmarkedCards || undefined,
  };
  const isDue =
    changes.length > 0 || (before && !isSameEntry(before, { ...after, deckId: before.deckId }));
  if (!isDue || isSameEntry(before, after)) return changes;
  return [{ ...shared, key: SETTINGS, before, after }, ...changes];
}
