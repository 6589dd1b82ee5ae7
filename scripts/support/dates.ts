/** The date, as `YYYY-MM-DD`, this many days after another, or after today in UTC. */
export function dateAfter(days: number, date?: string): string {
  const start = date === undefined ? Date.now() : Date.parse(date);
  return new Date(start + days * 86_400_000).toISOString().slice(0, 10);
}
