import { sum } from '@/core/lists';
import { counted } from '@/core/numbers';

export interface BatchOutcome {
  success: boolean;
  summary?: string;
}

interface BatchCounts {
  /** How many items were written, by what happened to them: `{ added: 498 }`. */
  written: Record<string, number>;
  /** How many items needed no write, by the reason: `{ skipped: 3 }`. */
  left?: Record<string, number>;
  failed: number;
  dryRun?: boolean;
}

/**
 * The first keys of a batch's result. `success: false` reads as "nothing happened", so a batch that
 * wrote anything is a success. If an item failed, `summary` says what became of them all.
 */
export function batchOutcome(
  noun: string,
  { written, left, failed, dryRun }: BatchCounts,
): BatchOutcome {
  if (failed === 0) return { success: true };
  const counts = Object.entries({ ...written, ...left, failed }).filter(([, count]) => count > 0);
  const total = counted(sum(counts.map(([, count]) => count)), noun);
  const parts = counts.map(([what, count]) => `${count} ${what}`).join(', ');
  const success = sum(Object.values(written)) > 0;
  if (dryRun) return { success, summary: `Dry run of ${total}. It would end with: ${parts}.` };
  const advice = success ? 'Send only the failed ones again.' : 'Nothing was changed.';
  return { success, summary: `Of ${total}: ${parts}. ${advice}` };
}
