import { currentJob } from './job';

/** Anki's window is frozen while a request works. */
const TARGET_MS = 200;
const MAX_GROWTH = 8;

export interface Pace {
  /** The size of the first chunk. Later ones follow from how long it took. */
  first: number;
  /** What progress calls this work. */
  label: string;
}

/** Cuts work into chunks of about 200 ms, with progress and cancellation between them. */
export function* chunksOf<T>(items: readonly T[], { first, label }: Pace): Generator<T[]> {
  const job = currentJob();
  const total = items.length;
  let size = first;
  let done = 0;
  while (done < total) {
    job.signal?.throwIfAborted();
    if (done > 0) job.progress(`${label}: ${done} of ${total}`, { done, total });
    const started = performance.now();
    yield items.slice(done, done + size);
    done += size;
    const growth = Math.min(TARGET_MS / (performance.now() - started), MAX_GROWTH);
    // The floor keeps a slow link, where every request takes long, from going item by item.
    size = Math.ceil(Math.max(size * growth, first / 4));
  }
}

export async function inChunks<T, R>(
  items: readonly T[],
  pace: Pace,
  work: (chunk: T[]) => Promise<R[]>,
): Promise<R[]> {
  const results: R[][] = [];
  for (const chunk of chunksOf(items, pace)) results.push(await work(chunk));
  return results.flat();
}
