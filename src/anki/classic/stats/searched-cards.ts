import { ascending, spread, unique } from '@/core/lists';
import { ACTIVE } from '@/text/search';
import type { AnkiClient } from '../../client/client';
import type { CardPort } from '../../ports/cards';
import type { CardTally, Edges, Histogram, StatsScope } from '../../ports/stats';
import { easeInSearch } from '../card-ranker';

/** Up to this many cards are read one by one, which gives exact figures. */
const READ_IN_FULL = 500;
/** How many cards are sampled from each bucket. */
const SAMPLE = 300;
const INTERVALS_READ = 25;
const INTERVAL_EDGES = [2, 4, 13, 35, 55, 140, 220, 365, 600, 1000, 2000];
const DEFAULT_FACTOR = 2500;

/** The review cards whose values are at least `from` and below `to`. */
interface Bucket {
  from: number;
  to: number;
  ids: number[];
  /** If `ids` are a sample: how many cards each stands for. */
  weight?: number;
}

interface Measure {
  /** A search term for the cards at or above a value. */
  atLeast(value: number): string;
  read(ids: number[]): Promise<number[]>;
  /** How many cards are cheap to read. */
  sample: number;
  /** The lowest possible value. */
  min: number;
}

/**
 * Counts cards over classic AnkiConnect, where reading a card renders it. A search scans the whole
 * collection unless it lists card ids, so only the requested buckets are searched for.
 */
export class SearchedCards {
  private readonly interval: Measure = {
    atLeast: (days) => `prop:ivl>=${days}`,
    read: async (ids) => (await this.cards.values(ids)).map(({ interval }) => interval),
    sample: INTERVALS_READ,
    min: 1,
  };

  private readonly factor: Measure = {
    atLeast: (factor) => `prop:ease>=${easeInSearch(factor)}`,
    read: async (cards) =>
      (await this.anki.call('getEaseFactors', { cards })).filter((factor) => factor !== null),
    sample: SAMPLE,
    min: 0,
  };

  constructor(
    private readonly anki: AnkiClient,
    private readonly cards: CardPort,
  ) {}

  async tally({ query }: StatsScope, edges: Edges): Promise<CardTally> {
    const find = (terms: string): Promise<number[]> =>
      this.anki.call('findCards', { query: `${query} ${terms}` });
    const buckets = (measure: Measure, marks: number[], skip?: number): Promise<Bucket[]> =>
      Promise.all(
        ascending(unique([0, ...marks.map(Math.ceil)])).map(async (from, index, all) => {
          const to = all[index + 1] ?? Infinity;
          if (skip !== undefined && from <= skip && skip < to) return { from, to, ids: [] };
          const below = to === Infinity ? '' : `-${measure.atLeast(to)}`;
          return { from, to, ids: await find(`is:review ${measure.atLeast(from)} ${below}`) };
        }),
      );
    const [newCards, learning, suspended, buried, byInterval, byFactor] = await Promise.all([
      find(`is:new ${ACTIVE}`),
      find(`is:learn ${ACTIVE}`),
      find('is:suspended'),
      find('is:buried'),
      buckets(this.interval, edges.intervals),
      buckets(this.factor, edges.factors, DEFAULT_FACTOR),
    ]);

    const reviewed = byInterval.flatMap(({ ids }) => ids);
    const usual = byFactor.find(({ to }) => to > DEFAULT_FACTOR) as Bucket;
    const inOtherBuckets = byFactor.flatMap(({ ids }) => ids);
    usual.ids = without(reviewed, inOtherBuckets);
    const states = {
      new: newCards.length,
      learning: learning.length,
      review: without(reviewed, [...learning, ...suspended, ...buried]).length,
      suspended: suspended.length,
      buried: buried.length,
    };
    if (reviewed.length <= READ_IN_FULL) {
      const cards = await this.cards.values(reviewed);
      return {
        states,
        factors: cards.map((c) => [c.factor, 1]),
        intervals: cards.map((c) => [c.interval, 1]),
      };
    }

    const ends = (measure: Measure, all: Bucket[]): Promise<number[]> =>
      Promise.all([
        this.findExtreme(measure, all, -1, find),
        this.findExtreme(measure, all, 1, find),
      ]);
    const narrow = Promise.all(
      nonEmpty(byInterval).map((bucket) => this.splitByInterval(bucket)),
    ).then((parts) => parts.flat());
    const [factors, factorEnds, intervals, intervalEnds] = await Promise.all([
      Promise.all(nonEmpty(byFactor).map((bucket) => this.sampleFactors(bucket))),
      ends(this.factor, nonEmpty(byFactor)),
      narrow,
      narrow.then((parts) => ends(this.interval, parts)),
    ]);
    return {
      states,
      factors: [...factors.flat(), ...boundEntries(factorEnds)],
      intervals: [...estimateHistogram(intervals, intervalEnds), ...boundEntries(intervalEnds)],
      estimated: true,
    };
  }

  private async sampleFactors({ ids }: Bucket): Promise<Histogram> {
    const values = await this.factor.read(spread(ids, this.factor.sample));
    return values.map((value) => [value, ids.length / values.length]);
  }

  /** Splits a sample of a bucket's cards into narrower buckets of intervals. */
  private async splitByInterval({ from, to, ids }: Bucket): Promise<Bucket[]> {
    const sample = spread(ids, SAMPLE);
    const marks = [from, ...INTERVAL_EDGES.filter((edge) => from < edge && edge < to), to];
    const atLeast = await Promise.all(
      marks
        .slice(0, -1)
        .map(async (mark) =>
          mark === from
            ? sample
            : [...(await this.cards.among(sample, this.interval.atLeast(mark)))],
        ),
    );
    const weight = ids.length / sample.length;
    return nonEmpty(
      atLeast.map((found, index) => ({
        from: marks[index] ?? from,
        to: marks[index + 1] ?? to,
        ids: without(found, atLeast[index + 1] ?? []),
        weight,
      })),
    );
  }

  /** The minimum or maximum: starts from a sample's, and searches for cards beyond it. */
  private async findExtreme(
    measure: Measure,
    buckets: Bucket[],
    direction: 1 | -1,
    find: (terms: string) => Promise<number[]>,
  ): Promise<number> {
    const bucket = buckets.at(direction === 1 ? -1 : 0) as Bucket;
    for (let { ids } = bucket, areAll = (bucket.weight ?? 1) === 1; ; areAll = true) {
      const values = await measure.read(spread(ids, measure.sample));
      const best = direction === 1 ? Math.max(...values) : Math.min(...values);
      if ((areAll && ids.length <= measure.sample) || (direction === -1 && best <= measure.min))
        return best;
      ids = await find(
        `is:review ${direction === 1 ? measure.atLeast(best + 1) : `-${measure.atLeast(best)}`}`,
      );
      if (ids.length === 0) return best;
    }
  }
}

function without(ids: number[], others: number[]): number[] {
  const excluded = new Set(others);
  return ids.filter((id) => !excluded.has(id));
}

function nonEmpty(buckets: Bucket[]): Bucket[] {
  return buckets.filter(({ ids }) => ids.length > 0);
}

/** Entries with a count of 0, which only set a histogram's minimum and maximum. */
function boundEntries(ends: number[]): Histogram {
  return ends.map((value) => [value, 0]);
}

/** Estimates a histogram by spreading each bucket's cards evenly over a few values within it. */
function estimateHistogram(buckets: Bucket[], [min = 0, max = 0]: number[]): Histogram {
  const STEPS = 10;
  return buckets.flatMap(({ from, to, ids, weight = 1 }) => {
    const [low, high] = [Math.max(from, min, 1), Math.min(to - 1, max)];
    // Long intervals grow rarer, so the steps are geometric.
    return Array.from({ length: STEPS }, (_, step) => [
      Math.min(Math.round(low * (high / low) ** ((step + 0.5) / STEPS)), high),
      (ids.length * weight) / STEPS,
    ]);
  });
}
