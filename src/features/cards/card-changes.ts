import { CardType } from '@/anki/client/actions/replies';
import { cardIdsOf } from '@/anki/ports/batch';
import type { CardPort } from '@/anki/ports/cards';
import type { DeckPort } from '@/anki/ports/decks';
import { isBuried, queueFor } from '@/anki/ports/schedules';
import type { Schedule } from '@/anki/ports/snapshots';
import type { StudyPort } from '@/anki/ports/study';
import { onCard } from '@/changes/dependencies';
import type { Undo } from '@/changes/undo';
import { counted } from '@/core/numbers';

// What the kinds of change to one card have in common.

/** Such a change touches one card, and leaves its id as it is. */
export const CHANGES_A_CARD = {
  label: 'Changing cards',
  forcesFullSync: false,
  savesTypingFirst: true,
  dependencies: onCard,
  journalFacts: null,
};

export const STUDIED_SINCE = 'It was studied since.';

export function cardDeleted(cardId: number): { reason: string } {
  return { reason: `Card ${cardId} was deleted meanwhile.` };
}

/** For an undo: the changes under today's ids. A card that is gone is recorded as a conflict. */
export async function withCurrentCards<C extends { cardId: number }>(
  changes: C[],
  undo: Undo,
  cards: CardPort,
): Promise<C[]> {
  const all = changes.map((change) => ({ ...change, cardId: undo.cardId(change.cardId) }));
  const there = await cards.among(cardIdsOf(all));
  for (const { cardId } of all) if (!there.has(cardId)) undo.skip({ cardId }, 'The card is gone.');
  return all.filter(({ cardId }) => there.has(cardId));
}

/** A burial lasts until Anki's day ends, so an undo on a later day brings none back. */
export async function haveBurialsEnded(undo: Undo, study: StudyPort): Promise<boolean> {
  return (await study.today()).daysSince(undo.at) > 0;
}

/** Unburies those of these schedules whose burial has ended. */
export async function endOldBurials(
  schedules: Schedule[],
  undo: Undo,
  study: StudyPort,
): Promise<void> {
  const buried = schedules.filter(isBuried);
  if (buried.length === 0 || !(await haveBurialsEnded(undo, study))) return;
  for (const schedule of buried) schedule.queue = queueFor(schedule);
}

export async function reportLostMemory(
  schedules: Schedule[],
  undo: Undo,
  decks: DeckPort,
): Promise<void> {
  const lost = schedules.filter(({ type, data }) => type !== CardType.new && data === undefined);
  if (lost.length === 0 || !(await decks.usesFsrs())) return;
  undo.differs(
    lost.length,
    (count) =>
      `FSRS memory was not recorded, so Anki will estimate it again: ${counted(count, 'card')}.`,
  );
}

export function reportLeftFilter(cards: { borrowed?: true }[], undo: Undo): void {
  undo.differs(
    cards.filter(({ borrowed }) => borrowed).length,
    (count) =>
      `At home, and not back in a filtered deck until that is rebuilt: ${counted(count, 'card')}.`,
  );
}
