import { isWithin } from '@/anki/ports/deck-tree';
import { counted } from '@/core/numbers';
import type { StudyDeck } from './deck-limits';
import type { Exam } from './exam';
import type { Limit } from './plan.schemas';
import { totalOf } from './workload';

const MAX_DECK_LIMITS = 4;
/** Fewer overdue reviews are soon done. */
export const SMALLEST_BACKLOG = 20;

/** What holds a plan back. */
export function limitsOf(exam: Exam): Limit[] {
  const { suspended, overdue } = exam;
  const limits = [...budgetLimit(exam), ...deckLimits(exam)];
  if (overdue >= SMALLEST_BACKLOG)
    limits.push({ limit: 'backlog', detail: `${overdue} reviews are overdue. They come first.` });
  if (suspended > 0)
    limits.push({
      limit: 'suspended',
      detail: `${counted(suspended, 'suspended card')} will not come up. No figure includes them.`,
    });
  return limits;
}

function budgetLimit({ request, forecast, unhurried, studyDays, unseenOnTheDay }: Exam): Limit[] {
  if (!unhurried) return [];
  const days = studyDays.filter(Boolean).length;
  const left = `${counted(unseenOnTheDay, 'card')} unseen and ${counted(Math.round(forecast.overdueOnTheDay), 'review')} overdue`;
  const detail = `${counted(request.minutesPerDay ?? 0, 'minute')} may run out on ${forecast.shortDays.size} of ${counted(days, 'day')}, and the exam finds ${left}. With no budget, the plan takes ${totalOf(unhurried.days, days).minutes} minutes a day on average. Anki has no time limit, so the user must stop.`;
  return [{ limit: 'minutesPerDay', detail }];
}

/** Parents first, since theirs are the limits that users overlook. */
function deckLimits(exam: Exam): Limit[] {
  const all: Limit[] = [...exam.settings.keys()]
    .sort((a, b) => a.name.split('::').length - b.name.split('::').length)
    .flatMap((deck) =>
      (['newPerDay', 'reviewsPerDay'] as const).flatMap((limit) => {
        const detail = describe(exam, deck, limit);
        return detail ? { limit, deck: deck.name, detail } : [];
      }),
    );
  const rest = all.splice(MAX_DECK_LIMITS);
  for (const limit of new Set(rest.map(({ limit }) => limit))) {
    const count = rest.filter((other) => other.limit === limit).length;
    all.push({ limit, detail: `Also in ${counted(count, 'more deck')}.` });
  }
  return all;
}

function describe(
  { settings, forecast, roots, studyDays, unseenOnTheDay }: Exam,
  deck: StudyDeck,
  limit: 'newPerDay' | 'reviewsPerDay',
): string | undefined {
  const [present, planned = present] = [deck.settings[limit], settings.get(deck)?.[limit]];
  const allowance = forecast.allowances.get(deck);
  const blocked = allowance?.blockedDays[limit].size ?? 0;
  const leavesUnseen = unseenOnTheDay > 0 && allowance?.leavesUnseen;
  const days = studyDays.filter(Boolean).length;
  const isParent = roots.some((root) => root.deck !== deck && isWithin(root.deck.name, deck.name));

  const facts: string[] = [];
  if (planned > present && days > 0)
    facts.push(`It is ${present} a day: steps raise it to ${planned}.`);
  if (limit === 'newPerDay' && blocked > 0 && leavesUnseen)
    facts.push(`With ${planned} a day, some cards stay unseen.`);
  if (limit === 'reviewsPerDay' && blocked > 0)
    facts.push(`With ${planned} a day, cards may wait on ${blocked} of ${counted(days, 'day')}.`);
  if (limit === 'reviewsPerDay' && blocked > 0 && leavesUnseen && !allowance.newIgnoresReviewLimit)
    facts.push('New cards only get the room that reviews leave.');
  if (facts.length === 0) return undefined;
  if (isParent) facts.push("It is a parent's limit, which holds when the user studies from it.");
  if (limit in deck.locked) facts.push('Only the user can change it, under "This deck" in Anki.');
  return facts.join(' ');
}
