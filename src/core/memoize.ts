const MAX_REMEMBERED = 100_000;

/** Computes each word's value once. Its memory is bounded: a full cache is emptied. */
export function memoize<T>(compute: (word: string) => T): (word: string) => T {
  const known = new Map<string, T>();
  return (word) => {
    let value = known.get(word);
    if (value === undefined) {
      if (known.size >= MAX_REMEMBERED) known.clear();
      known.set(word, (value = compute(word)));
    }
    return value;
  };
}
