import { currentJob } from '@/core/job';
import { listSome, sum } from '@/core/lists';
import { counted } from '@/core/numbers';
import type { Exam } from './exam';
import { type Habits, USUAL_SECONDS } from './habits';
import { crowdedRoots, isNew, type Root } from './roots';

const namesOf = (roots: Root[]): string =>
  listSome(
    roots.map(({ deck }) => `"${deck.name}"`),
    3,
  );

/** Warns of what the forecast has to take for granted. */
export function warnOfAssumptions(exam: Exam, habits: Habits): void {
  const { request, fsrs, cards, settings, roots } = exam;
  const job = currentJob();
  if (!fsrs)
    job.warn(
      `FSRS is off, so recall is an estimate from the review log, and the days follow Anki's SM-2 scheduler.${request.retention ? ' That has no retention to set, so retention was ignored.' : ''}`,
    );
  if (!habits.isTimed)
    job.warn(
      `No answer of these cards was timed, so minutes assume ${USUAL_SECONDS} seconds for each.`,
    );
  const unanswered = cards.filter((card) => !isNew(card) && !card.lastReviewAt).length;
  if (unanswered > 0)
    job.warn(
      `Scheduled with no answer in the log, so recall is guessed from the interval and may be far too high: ${counted(unanswered, 'card')}.`,
    );
  const borrowed = cards.filter(({ isBorrowed }) => isBorrowed).length;
  if (borrowed > 0)
    job.warn(
      `Planned as if in their home decks, but now in filtered decks: ${counted(borrowed, 'card')}.`,
    );
  const kept = [...settings.keys()].find(({ locked }) => locked.desiredRetention);
  if (kept && fsrs && request.retention)
    job.warn(
      `"${kept.name}" keeps its own retention, which only the user can change, under "This deck" in Anki.`,
    );
  const alone = roots.filter(({ sparesParents }) => sparesParents);
  if (alone.length > 0 && request.newPerDay !== undefined)
    job.warn(
      `The user must open ${namesOf(alone)} to study, and not a parent deck. The parents' limits stay as they are, since other decks share them.`,
    );
  const crowded = crowdedRoots(roots);
  if (crowded.length > 0)
    job.warn(
      `In ${namesOf(crowded)}, Anki can show ${counted(sum(crowded.map(({ otherNew }) => otherNew)), 'other new card')} in place of the selected ones, whatever their positions. The forecast holds only if those are suspended: see suggestions.`,
    );
}
