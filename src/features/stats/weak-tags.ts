import { z } from 'zod';
import type { StudyTally } from '@/anki/ports/stats';
import { groupBy, sum } from '@/core/lists';
import { rounded } from '@/core/numbers';
import { out } from '@/features/schemas';

/** With fewer reviews, a tag's retention is not meaningful. */
const MIN_REVIEWS = 5;
const MAX_LISTED = 10;
/** Anki adds these itself, and they name no subject. */
export const BUILT_IN_TAGS = /^(leech|marked)$/i;

export const weakTag = z.object({ tag: out.text, retention: out.number, reviews: out.number });
type WeakTag = z.output<typeof weakTag>;

/** The tags whose true retention is below `average`, the worst first. */
export function tagsBelow(average: number, tagged: StudyTally['tagged']): WeakTag[] {
  const counts = tagged.flatMap(([tags, answers, passed]) =>
    tags.split(' ').map((tag) => ({ tag, answers, passed })),
  );
  return [...groupBy(counts, ({ tag }) => tag)]
    .filter(([tag]) => tag && !BUILT_IN_TAGS.test(tag))
    .map(([tag, own]) => {
      const reviews = sum(own.map(({ answers }) => answers));
      return {
        tag,
        retention: rounded(sum(own.map(({ passed }) => passed)) / reviews, 4),
        reviews,
      };
    })
    .filter(({ retention, reviews }) => reviews >= MIN_REVIEWS && retention < average)
    .sort(
      (a, b) => a.retention - b.retention || b.reviews - a.reviews || a.tag.localeCompare(b.tag),
    )
    .slice(0, MAX_LISTED);
}
