import { inChunks } from '@/core/chunks';
import { unique } from '@/core/lists';
import type { CardPort } from '../ports/cards';

/** A numeric card property that a search can compare, in integer steps from `from` to `to` (exclusive). */
interface Measure {
  property: string;
  from: number;
  to: number;
  /** The value in a search for this many steps. */
  inSearch?: (steps: number) => number;
}

/** Anki rounds a search's ease down to thousandths, after parsing it inexactly. */
export const easeInSearch = (factor: number): number => (factor + 0.5) / 1000;

const MEASURES = {
  due: { property: 'due', from: -50_000, to: 50_000 },
  overdue: { property: 'due', from: -50_000, to: 1 },
  position: { property: 'pos', from: 0, to: 2 ** 31 - 1 },
  lapses: { property: 'lapses', from: 0, to: 10_000 },
  interval: { property: 'ivl', from: 1, to: 1_000_000 },
  ease: { property: 'ease', from: 1, to: 65_536, inSearch: easeInSearch },
  retrievability: { property: 'r', from: 0, to: 1001, inSearch: (steps) => steps / 1000 },
  stability: {
    property: 's',
    from: 0,
    to: 3_650_001,
    inSearch: (steps) => Math.max(steps - 0.5, 0) / 100,
  },
  difficulty: { property: 'd', from: 0, to: 101, inSearch: (steps) => steps / 100 },
  /** In thousandths above 1, as Anki stores it. */
  exactDifficulty: {
    property: 'd',
    from: 0,
    to: 9001,
    inSearch: (steps) => Math.max(steps - 0.5, 0) / 9000,
  },
} satisfies Record<string, Measure>;

export type MeasureName = keyof typeof MEASURES;

const PARTS = 8;
/** A crowded range of at most this many steps is split into single steps, which saves a round trip. */
const MAX_SINGLE_STEPS = 32;
/** A search that lists more card ids than this is slower than searching the whole collection. */
const MAX_IDS_IN_SEARCH = 500;

/** The cards whose values are at least `from` and below `to`. */
interface Bucket {
  from: number;
  to: number;
  ids: number[];
}

/** Which cards are in a batch is known before their ranks, so the caller can read them meanwhile. */
export interface RankedBatch {
  ids: number[];
  /** Equal only for equal values. */
  ranks: Promise<Map<number, number>>;
}

/**
 * Orders and measures cards by searching for ever narrower ranges. AnkiConnect cannot sort, and
 * reading a card renders it, which would take 20 seconds for a large collection.
 */
export class CardRanker {
  /** `within` is a search that finds all cards that will be given. The fewer it finds, the faster the ranking. */
  constructor(
    private readonly cards: CardPort,
    private readonly within = '',
  ) {}

  /** Only positions `start` to `end` are fully sorted. Cards without a value come last; `undefined` if none has one. */
  async sort(
    ids: number[],
    name: MeasureName,
    { descending, start, end }: { descending: boolean; start: number; end: number },
  ): Promise<number[] | undefined> {
    const measure = MEASURES[name];
    const buckets = await this.narrow(
      await this.split({ ...measure, ids }, measure, descending),
      measure,
      (bucket, place) => bucket.ids.length > 1 && place < end && place + bucket.ids.length > start,
      descending,
    );
    if (ids.length > 0 && buckets.length === 0) return undefined;
    return unique([...buckets.flatMap((bucket) => bucket.ids), ...ids]);
  }

  /** Each card's value in steps, if it has one. */
  async measure(ids: number[], name: MeasureName): Promise<Map<number, number>> {
    const measure = MEASURES[name];
    const buckets = await this.split({ ...measure, ids }, measure);
    return lowerBounds(await this.narrow(buckets, measure, () => true));
  }

  /**
   * Yields batches in ascending order, each about twice as large as the last. Cards without a value come
   * first. `descending` reverses the order.
   */
  async *rankInBatches(
    ids: number[],
    name: MeasureName,
    first: number,
    descending = false,
  ): AsyncGenerator<RankedBatch> {
    const measure = MEASURES[name];
    let buckets = await this.split({ ...measure, ids }, measure);
    const measured = lowerBounds(buckets);
    const others = ids.filter((id) => !measured.has(id));
    if (others.length > 0)
      buckets.unshift({ from: measure.from - 1, to: measure.from, ids: others });
    if (descending) buckets.reverse();

    for (let size = first; buckets.length > 0; size *= 2) {
      buckets = await this.narrow(
        buckets,
        measure,
        ({ ids }, place) => place < size && place + ids.length > 2 * size,
        descending,
      );
      let place = 0;
      const last = buckets.findIndex(({ ids }) => (place += ids.length) >= size);
      const batch = buckets.splice(0, last + 1 || buckets.length);
      yield {
        ids: batch.flatMap(({ ids }) => ids),
        ranks: this.narrow(batch, measure, ({ ids }) => ids.length > 1).then(lowerBounds),
      };
    }
  }

  private async narrow(
    buckets: Bucket[],
    measure: Measure,
    needsSplit: (bucket: Bucket, place: number) => boolean,
    descending = false,
  ): Promise<Bucket[]> {
    for (;;) {
      let place = 0;
      const toSplit = buckets.filter((bucket) => {
        place += bucket.ids.length;
        return bucket.to - bucket.from > 1 && needsSplit(bucket, place - bucket.ids.length);
      });
      if (toSplit.length === 0) return buckets;
      const parts = new Map(
        await inChunks(toSplit, { first: 25, label: 'Sorting cards' }, (chunk) =>
          Promise.all(
            chunk.map(
              async (bucket) => [bucket, await this.split(bucket, measure, descending)] as const,
            ),
          ),
        ),
      );
      buckets = buckets.flatMap((bucket) => parts.get(bucket) ?? bucket);
    }
  }

  private async split(
    bucket: Bucket,
    { property, inSearch = Number }: Measure,
    descending = false,
  ): Promise<Bucket[]> {
    const { ids } = bucket;
    if (ids.length === 0) return [];
    const edges = edgesIn(bucket);
    const named = ids.length > MAX_IDS_IN_SEARCH ? this.within : `cid:${ids.join(',')}`;
    const members = new Set(ids);
    const parts = edges.slice(1).map(async (to, index) => {
      const from = edges[index] as number;
      const range = `prop:${property}>=${inSearch(from)} prop:${property}<${inSearch(to)}`;
      const found = await this.cards.find(`${named} ${range}`);
      return { from, to, ids: found.filter((id) => members.has(id)) };
    });
    const filled = (await Promise.all(parts)).filter((part) => part.ids.length > 0);
    return descending ? filled.reverse() : filled;
  }
}

/** Where to split a bucket. The parts are narrow near zero, where most values lie. */
function edgesIn({ from, to, ids }: Bucket): number[] {
  const steps = to - from;
  if (steps <= MAX_SINGLE_STEPS && steps <= ids.length && ids.length <= MAX_IDS_IN_SEARCH)
    return Array.from({ length: steps + 1 }, (_, step) => from + step);
  const [low, high] = [Math.asinh(from), Math.asinh(to)];
  const inner = Array.from({ length: PARTS - 1 }, (_, part) =>
    Math.round(Math.sinh(low + ((high - low) * (part + 1)) / PARTS)),
  );
  return unique([from, ...inner, to]);
}

function lowerBounds(buckets: Bucket[]): Map<number, number> {
  return new Map(buckets.flatMap(({ from, ids }) => ids.map((id) => [id, from])));
}
