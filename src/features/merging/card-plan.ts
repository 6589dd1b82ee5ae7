import { CardQueue } from '@/anki/client/actions/replies';
import type { CardSnapshot } from '@/anki/ports/snapshots';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { groupBy } from '@/core/lists';
import type { FlagChange } from '@/features/cards/flag.change';
import type { TypedDraft } from '@/features/notes/samples';
import { type CounterpartOf, counterpartsIn } from './counterparts';
import { type Member, progressOf } from './member';

/** A removed note's card that the kept note takes over, with its schedule and history. */
export interface MovedCard {
  from: number;
  card: CardSnapshot;
  /** Its position in the kept note. */
  ord: number;
  replaces?: CardSnapshot;
}

interface CardPlan {
  moved: MovedCard[];
  /** For the kept note's own cards. A moved one comes with its flag. */
  flags: FlagChange[];
  /** Studied cards that go, although the kept note has none as good. */
  unmatched: CardSnapshot[];
}

/** Of the cards that ask the same, the most studied one goes on. If it has no flag, it takes another's. */
export function planCards(kept: Member, merged: TypedDraft, others: Member[]): CardPlan {
  const counterpartOf = counterpartsIn(merged);
  requireOwnQuestions(kept, counterpartOf);
  const plan: CardPlan = { moved: [], flags: [], unmatched: [] };
  const offered: MovedCard[] = [];
  for (const other of others) {
    for (const card of other.snapshot.cards) {
      const ord = counterpartOf(other, card.ord);
      const replaces = kept.snapshot.cards.find((own) => own.ord === ord);
      if (ord !== undefined) offered.push({ from: other.noteId, card, ord, replaces });
      else if (progressOf(card) > 0) plan.unmatched.push(card);
    }
  }
  const ranked = offered.toSorted((a, b) => gainOf(b) - gainOf(a));
  const contests = [...groupBy(ranked, ({ ord }) => ord).values()] as [MovedCard, ...MovedCard[]][];

  // Anki deletes a note with its last card, so one of its own must stay: the one that would gain least.
  const replacing = contests.filter(([best]) => best.replaces && gainOf(best) > 0);
  const barred = replacing.length === kept.snapshot.cards.length && replacing.at(-1)?.[0];
  if (barred) plan.unmatched.push(barred.card);

  for (const rivals of contests) {
    const [best] = rivals;
    const moves = gainOf(best) > 0 && best !== barred;
    const winner = moves ? best.card : best.replaces;
    if (!winner) continue;
    const all = [winner, best.replaces ?? winner, ...rivals.map(({ card }) => card)];
    const flags = all.find((card) => card.flags)?.flags ?? 0;
    if (moves) plan.moved.push({ ...best, card: { ...winner, flags } });
    else if (flags !== winner.flags)
      plan.flags.push({ kind: 'flag', cardId: winner.cardId, before: 0, after: flags });
    if (isSuspended(winner) && !all.every(isSuspended)) {
      currentJob().warn(
        `Card ${best.ord + 1} of note ${kept.noteId} stays suspended, though the copy that goes is not.`,
      );
    }
  }
  return plan;
}

function gainOf({ card, replaces }: MovedCard): number {
  return progressOf(card) - progressOf(replaces);
}

function isSuspended({ schedule }: CardSnapshot): boolean {
  return schedule.queue === CardQueue.suspended;
}

/** History belongs to a card's number, so new text must not give its question to another. */
function requireOwnQuestions(kept: Member, counterpartOf: CounterpartOf): void {
  for (const { ord } of kept.snapshot.cards.filter(progressOf)) {
    const now = counterpartOf(kept, ord) ?? ord;
    if (now === ord) continue;
    throw invalid(
      `Card ${ord + 1} of the kept note ${kept.noteId} has been studied, and fields would give its question to card ${now + 1}, without the history.`,
      kept.type.isCloze
        ? `Number that deletion c${ord + 1}, as it is now.`
        : 'Leave each text in the field that it is in now.',
    );
  }
}
