/**
 * Divides `count` cards among days that already have `loads` cards, so that the totals are as even as
 * possible. On a tie the earlier day gets the card.
 */
export function divideEvenly(count: number, loads: readonly number[]): number[] {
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
