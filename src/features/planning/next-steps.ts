// The calls of other tools that carry a plan out, or improve on it.
import { sum } from '@/core/lists';
import { anyOf, inDeckNamed } from '@/text/search';
import { HIGHEST_LIMIT } from './deck-limits';
import type { Exam } from './exam';
import { SMALLEST_BACKLOG } from './limited-by';
import type { Step } from './plan.schemas';
import { optionSteps, plannedSettings } from './planned-settings';
import { crowdedRoots, isOverdue } from './roots';

/** For more decks than this, the suggestion is to plan again, whose `steps` list them all. */
const MAX_SUGGESTED_DECKS = 2;
const MOST_BACKLOG_DAYS = 14;
const LAST_PASS_CARDS = 100;

/** What the forecast assumes to be done. */
export function stepsOf({ settings, search, roots }: Exam): Step[] {
  const steps = optionSteps(settings, 'Also sets subdecks that share its preset.');
  if (roots.some(({ otherNew }) => otherNew > 0))
    steps.push({
      tool: 'repositionCards',
      arguments: { query: `${search} is:new`, shift: true },
      why: 'Puts these new cards before the others in their decks.',
    });
  return steps;
}

export function suggestionsOf(exam: Exam, hasFilteredDecks: boolean): Step[] {
  const steps = [...liftLimits(exam), ...suspendOthers(exam), ...spreadBacklog(exam)];
  const { search, suspended, request, fsrs, cards } = exam;
  if (suspended > 0)
    steps.push({
      tool: 'unsuspend',
      arguments: { query: `${search} is:suspended`.trim() },
      why: 'Only if the exam covers them. Then plan again.',
    });
  if (hasFilteredDecks)
    steps.push({
      tool: 'filteredDeck',
      arguments: {
        deck: `Exam ${request.date}`,
        action: 'save',
        query: `${search} -is:new`.trim(),
        order: fsrs ? 'retrievability' : 'lapses',
        limit: Math.min(cards.length, LAST_PASS_CARDS),
        reschedule: false,
      },
      why: 'Just before the exam: a last pass over the weakest cards.',
    });
  return steps;
}

function liftLimits({ request, roots, unseenOnTheDay, forecast, studyDays }: Exam): Step[] {
  const newPerDay = Math.min(sum(roots.map(({ needed }) => needed)), HIGHEST_LIMIT);
  // If time runs out every day, no limit will help.
  const hasSpareTime = forecast.shortDays.size < studyDays.filter(Boolean).length;
  const needsMoreNew = unseenOnTheDay > 0 && newPerDay > (request.newPerDay ?? 0);
  const needsMoreReviews =
    request.newPerDay === undefined &&
    [...forecast.allowances.values()].some(({ blockedDays }) => blockedDays.reviewsPerDay.size > 0);
  if (!hasSpareTime || !(needsMoreNew || needsMoreReviews)) return [];
  const raised = [...plannedSettings(roots, { newPerDay })].map(([deck, planned]) => {
    const limit = Math.max(planned.newPerDay, deck.settings.newPerDay);
    return [deck, { ...deck.settings, newPerDay: limit }] as const;
  });
  const options = optionSteps(
    new Map(raised),
    'Enough new cards, if the review limit leaves room. Also sets subdecks that share its preset.',
  );
  return [
    {
      tool: 'planExam',
      arguments: { ...request, newPerDay },
      why: 'What it costs to see every card in time and let no review wait, with all the steps.',
    },
    ...(options.length <= MAX_SUGGESTED_DECKS ? options : []),
  ];
}

function suspendOthers({ roots, search }: Exam): Step[] {
  const decks = crowdedRoots(roots).map(({ deck }) => inDeckNamed(deck.name));
  if (decks.length === 0) return [];
  return [
    {
      tool: 'suspend',
      arguments: { query: `${anyOf(decks)} is:new -is:suspended -(${search})` },
      why: 'Keeps other new cards out of the way. Unsuspend them after the exam.',
    },
  ];
}

function spreadBacklog({ request, search, roots, overdue, studyDays, forecast }: Exam): Step[] {
  const usual = sum(forecast.days.map(({ reviews }) => reviews)) / studyDays.length;
  const wanted = Math.ceil(overdue / Math.max(usual, SMALLEST_BACKLOG)) + 1;
  const days = Math.min(wanted, MOST_BACKLOG_DAYS, studyDays.length);
  if (overdue < SMALLEST_BACKLOG || studyDays.slice(0, days).filter(Boolean).length < 2) return [];
  // With no deck it would move the reviews of the whole collection.
  const behind = roots.filter(({ cards }) => cards.filter(isOverdue).length >= SMALLEST_BACKLOG);
  const decks = search ? behind.map(({ deck }) => deck.name) : [undefined];
  return decks.map((deck) => ({
    tool: 'spreadBacklog',
    arguments: { days, deck, skipDates: request.skipDates },
    why: `Evens out the first days.${request.query?.trim() ? " It also moves the deck's due cards outside the query." : ''}`,
  }));
}
