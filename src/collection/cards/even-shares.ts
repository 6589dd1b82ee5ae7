/**
 * Shares out `count` cards among days that have `loads` already, so that the totals are as even as
 * adding can make them. Of equal days the earlier gets a card first.
 */
export function evenShares(count: number, loads: readonly number[]): number[] {
  const totals = [...loads];
  for (let left = count; left > 0;) {
    const level = Math.min(...totals);
    for (const [day, total] of totals.entries()) {
      if (total > level || left === 0) continue;
      totals[day] = total + 1;
      left--;
    }
  }
  return totals.map((total, day) => total - (loads[day] ?? 0));
}
