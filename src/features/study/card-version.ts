import { createHash } from 'node:crypto';
import { type CardInfo, CardQueue } from '@/anki/client/actions/replies';
import { Failure, invalid } from '@/core/failure';

/** A card's progress and text at the time it was shown. A rating is refused if they have changed. */
export interface CardVersion {
  type: number;
  reps: number;
  /** A preview in a filtered deck changes only the due time, and adds nothing to `reps`. */
  previewDue: number;
  /** Absent once the caller has edited the note itself. */
  textHash?: string;
}

const REASONS = {
  rated: 'was rated since it was shown',
  rescheduled: 'was rescheduled since it was shown',
  edited: 'was edited since it was shown',
  suspended: 'is suspended',
  buried: 'is buried',
  notDue: 'is not due yet',
  deleted: 'was deleted since it was shown',
};
export type UnratableReason = keyof typeof REASONS;

export function cannotRate(cardId: number, obstacle: UnratableReason): Failure {
  return new Failure(
    obstacle === 'deleted' ? 'notFound' : 'conflict',
    `Card ${cardId} ${REASONS[obstacle]}, so this rating was not recorded.`,
    obstacle === 'edited' || obstacle === 'rescheduled'
      ? 'Show the user the card as it is now with present_card, then rate it.'
      : 'get_due_cards gives the cards that can be rated now.',
  );
}

export function versionOf({ type, reps, queue, due, fields }: CardInfo): CardVersion {
  const text = JSON.stringify(Object.values(fields).map(({ value }) => value));
  return {
    type,
    reps,
    previewDue: queue === CardQueue.preview ? due : 0,
    textHash: createHash('sha256').update(text).digest('hex').slice(0, 12),
  };
}

export function formatVersion({ type, reps, previewDue, textHash }: CardVersion): string {
  return [type, reps, previewDue, textHash].join('-');
}

export function parseVersion(text: string): CardVersion {
  const [, type, reps, previewDue, textHash] = /^(\d+)-(\d+)-(\d+)-(\w+)$/.exec(text) ?? [];
  if (!textHash) throw invalid(`"${text}" is not the version of a card.`, 'Leave version out.');
  return { type: Number(type), reps: Number(reps), previewDue: Number(previewDue), textHash };
}

export function wasRated(before: CardVersion, now: CardVersion): boolean {
  return now.reps > before.reps || now.previewDue !== before.previewDue;
}

/** Why a card cannot be rated now, if it cannot. `shown` is absent if the caller was never shown it. */
export function findUnratableReason(
  card: CardInfo,
  isDue: boolean,
  shown?: CardVersion,
): UnratableReason | undefined {
  const now = versionOf(card);
  const before = { ...now, ...shown };
  // Checked first, since a rating may also have suspended the card or moved its due date.
  if (wasRated(before, now)) return 'rated';
  if (card.queue === CardQueue.suspended) return 'suspended';
  if (card.queue < 0) return 'buried';
  if (!isDue && card.queue !== CardQueue.new) return 'notDue';
  if (now.reps !== before.reps || now.type !== before.type) return 'rescheduled';
  return now.textHash === before.textHash ? undefined : 'edited';
}
