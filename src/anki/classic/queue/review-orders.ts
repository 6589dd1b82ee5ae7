import type { MeasureName } from '../card-ranker';

export interface ReviewOrder {
  /** What cards are sorted by, before Anki's shuffle. `lateness` is days overdue per day of interval. */
  keys: (MeasureName | 'lateness' | 'deck' | 'note')[];
  descending?: boolean;
  /** Searches round FSRS's values, and versions of Anki differ in these orders. */
  isApproximate?: boolean;
}

export const BY_DUE_DATE: ReviewOrder = { keys: ['overdue'] };

/** By the number of a preset's "Review sort order". */
const ORDERS: Record<number, ReviewOrder> = {
  0: BY_DUE_DATE,
  1: { keys: ['overdue', 'deck'] },
  2: { keys: ['deck', 'overdue'] },
  3: { keys: ['interval'] },
  4: { keys: ['interval'], descending: true },
  5: { keys: ['ease'] },
  6: { keys: ['ease'], descending: true },
  7: { keys: ['lateness'], descending: true, isApproximate: true },
  8: { keys: [] },
  9: { keys: ['note'] },
  10: { keys: ['note'], descending: true },
  11: { keys: ['lateness'], isApproximate: true },
  12: { keys: ['lateness'], descending: true, isApproximate: true },
};

const WITH_FSRS: Record<number, ReviewOrder> = {
  5: { keys: ['difficulty'], descending: true, isApproximate: true },
  6: { keys: ['difficulty'], isApproximate: true },
  7: { keys: ['retrievability'], isApproximate: true },
  11: { keys: ['retrievability'], descending: true, isApproximate: true },
  12: { keys: ['retrievability'], isApproximate: true },
};

export async function reviewOrderOf(
  option: number,
  usesFsrs: () => Promise<boolean>,
): Promise<ReviewOrder> {
  const withFsrs = WITH_FSRS[option];
  if (withFsrs && (await usesFsrs())) return withFsrs;
  return ORDERS[option] ?? { ...BY_DUE_DATE, isApproximate: true };
}
