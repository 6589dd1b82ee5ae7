interface StudyDays {
  /** The days with reviews, as days ago. */
  studied: Iterable<number>;
  /** How many days back `studied` covers, today included. */
  known: number;
  endsAgo?: number;
}

/** The number of consecutive study days that end `endsAgo` days ago. No reviews yet today does not break the streak. */
export async function streakOf(
  { studied, known, endsAgo = 0 }: StudyDays,
  lastDayOff: (daysAgo: number) => Promise<number>,
): Promise<number> {
  const days = new Set(studied);
  const start = endsAgo === 0 && !days.has(0) ? 1 : endsAgo;
  let day = start;
  while (days.has(day)) day++;
  return (day < known ? day : await lastDayOff(day)) - start;
}
