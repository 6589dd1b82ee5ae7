import { z } from 'zod';
import type { Histogram } from '@/anki/ports/stats';
import { ascending, sum, unique } from '@/core/lists';
import { rounded } from '@/core/numbers';
import { out } from '@/features/schemas';

const { number, text } = out;
export const distribution = z.object({
  mean: number,
  median: number,
  min: number,
  max: number,
  count: number,
  buckets: z.record(text, number),
});

/** A bucket includes its lower edge but not its upper one. With no cards, every figure is 0. */
export function distributionOf(
  histogram: Histogram,
  givenEdges: readonly number[],
  unit = '',
): z.output<typeof distribution> {
  const sorted = histogram.toSorted(([a], [b]) => a - b);
  const countOf = (part: Histogram): number => Math.round(sum(part.map(([, count]) => count)));
  const count = countOf(sorted);
  const at = (place: number): number => {
    let passed = 0;
    return sorted.find(([, cards]) => (passed += cards) > place)?.[0] ?? 0;
  };

  const edges = ascending(unique(givenEdges));
  const buckets = [-Infinity, ...edges].map((from, index): [string, number] => {
    const to = edges[index] ?? Infinity;
    const label = index === 0 ? `<${to}` : to === Infinity ? `>${from}` : `${from}-${to}`;
    return [label + unit, countOf(sorted.filter(([value]) => value >= from && value < to))];
  });
  return {
    mean: rounded(sum(sorted.map(([value, cards]) => value * cards)) / count || 0),
    median: rounded((at(Math.floor((count - 1) / 2)) + at(Math.floor(count / 2))) / 2, 3),
    min: sorted[0]?.[0] ?? 0,
    max: sorted.at(-1)?.[0] ?? 0,
    count,
    buckets: Object.fromEntries(buckets),
  };
}
