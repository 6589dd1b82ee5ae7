export type NonEmpty<T> = [T, ...T[]];

/** Splits a list into runs. A new run begins at each item for which `starts` is true. */
export function splitBefore<T>(
  items: T[],
  starts: (item: T, run: NonEmpty<T>) => boolean,
): NonEmpty<T>[] {
  const runs: NonEmpty<T>[] = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (!last || starts(item, last)) runs.push([item]);
    else last.push(item);
  }
  return runs;
}
