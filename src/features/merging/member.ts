import { CardType, type NoteInfo, type NoteType } from '@/anki/client/actions/replies';
import { type CardSnapshot, type NoteSnapshot, reviewsOf } from '@/anki/ports/snapshots';
import { sum } from '@/core/lists';

/** One note of a group that is merged. */
export interface Member {
  noteId: number;
  note: NoteInfo;
  type: NoteType;
  snapshot: NoteSnapshot;
}

/** How much a card was studied. One that was imported can have progress and no log. */
export function progressOf(card: CardSnapshot | undefined): number {
  if (!card) return 0;
  const { type, reps } = card.schedule;
  return reviewsOf([card]) || (type === CardType.new ? 0 : Math.max(reps, 1));
}

/** The most studied first, then the one with more cards, then the oldest. */
export function byProgress(members: Member[]): Member[] {
  const progress = ({ snapshot }: Member): number => sum(snapshot.cards.map(progressOf));
  return members.toSorted(
    (a, b) =>
      progress(b) - progress(a) || b.note.cards.length - a.note.cards.length || a.noteId - b.noteId,
  );
}
