import { currentJob } from '@/core/job';
import { spread } from '@/core/lists';
import type { AnkiDay } from '../../ports/anki-day';
import type { Ports } from '../../ports/port';
import { countsForRetention, type StatsScope, type StudyTally } from '../../ports/stats';

const SAMPLED_NOTES = 3000;

/** Counts answers by tags with plain actions, which are too slow for all notes of a large collection. */
export async function sampleTagged(
  ports: Ports,
  { query }: StatsScope,
  today: AnkiDay,
  days: number,
): Promise<StudyTally['tagged']> {
  const studied = `${query} prop:rated>${-days} -tag:none`;
  const [noteIds, cardIds] = await Promise.all([
    ports.notes.find(studied),
    ports.cards.find(studied),
  ]);
  const notes = [...(await ports.notes.read(spread(noteIds, SAMPLED_NOTES))).values()];
  if (noteIds.length > SAMPLED_NOTES) {
    currentJob().warn(
      `weakTags rests on ${notes.length} of the ${noteIds.length} tagged notes that were studied.`,
    );
  }
  const inScope = new Set(cardIds);
  const logs = await ports.cards.logs(
    notes.flatMap(({ cards }) => cards.filter((id) => inScope.has(id))),
  );
  return notes.map(({ tags, cards }) => {
    const answers = cards
      .flatMap((id) => logs.get(id) ?? [])
      .filter((review) => countsForRetention(review) && today.daysSince(review.id) < days);
    return [tags.join(' '), answers.length, answers.filter(({ ease }) => ease > 1).length];
  });
}
