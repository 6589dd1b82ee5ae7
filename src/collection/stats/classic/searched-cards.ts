import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { ACTIVE } from '@/content/search';
import { ascending, spread, unique } from '@/core/lists';
import { easeInSearch } from '../../cards/card-ranker';
import { CardReader } from '../../cards/card-reader';
import type { Histogram } from '../distribution';
import type { CardTally, Edges, Scope } from '../tally';

/** Up to this many cards are read one by one, which gives exact figures. */
const READ_IN_FULL = 500;
/** From each bucket. */
const SAMPLE = 300;
const INTERVALS_READ = 25;
const INTERVAL_EDGES = [2, 4, 13, 35, 55, 140, 220, 365, 600, 1000, 2000];
const USUAL_FACTOR = 2500;

/** Review cards whose values lie from `from` up to before `to`. */
interface Band {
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
  /** No card has less. */
  least: number;
}

/**
 * Counts cards over classic AnkiConnect, where reading a card renders it. Each search goes through the whole
 * collection unless it names its cards, so only the buckets that were asked for get one.
 */
@Injectable()
export class SearchedCards {
  private readonly interval: Measure = {
    atLeast: (days) => `prop:ivl>=${days}`,
    read: async (ids) => (await this.cards.values(ids)).map(({ interval }) => interval),
    sample: INTERVALS_READ,
    least: 1,
  };

  private readonly factor: Measure = {
    atLeast: (factor) => `prop:ease>=${easeInSearch(factor)}`,
    read: async (cards) =>
      (await this.anki.call('getEaseFactors', { cards })).filter((factor) => factor !== null),
    sample: SAMPLE,
    least: 0,
  };

  constructor(
    private readonly anki: AnkiClient,
    private readonly cards: CardReader,
  ) {}

  async tally({ query }: Scope, edges: Edges): Promise<CardTally> {
    const find = (terms: string): Promise<number[]> =>
      this.anki.call('findCards', { query: `${query} ${terms}` });
    const bands = (measure: Measure, marks: number[], skip?: number): Promise<Band[]> =>
      Promise.all(
        ascending(unique([0, ...marks.map(Math.ceil)])).map(async (from, index, all) => {
          const to = all[index + 1] ?? Infinity;
          if (skip !== undefined && from <= skip && skip < to) return { from, to, ids: [] };
          const below = to === Infinity ? '' : `-${measure.atLeast(to)}`;
          return { from, to, ids: await find(`is:review ${measure.atLeast(from)} ${below}`) };
        }),
      );
    const [fresh, learning, suspended, buried, byInterval, byFactor] = await Promise.all([
      find(`is:new ${ACTIVE}`),
      find(`is:learn ${ACTIVE}`),
      find('is:suspended'),
      find('is:buried'),
      bands(this.interval, edges.intervals),
      bands(this.factor, edges.factors, USUAL_FACTOR),
    ]);

    const reviewed = byInterval.flatMap(({ ids }) => ids);
    const usual = byFactor.find(({ to }) => to > USUAL_FACTOR) as Band;
    usual.ids = without(
      reviewed,
      byFactor.flatMap(({ ids }) => ids),
    );
    const states = {
      new: fresh.length,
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

    const ends = (measure: Measure, all: Band[]): Promise<number[]> =>
      Promise.all([this.extreme(measure, all, -1, find), this.extreme(measure, all, 1, find)]);
    const narrow = Promise.all(filled(byInterval).map((band) => this.narrowed(band))).then(
      (parts) => parts.flat(),
    );
    const [factors, factorEnds, intervals, intervalEnds] = await Promise.all([
      Promise.all(filled(byFactor).map((band) => this.sampled(band))),
      ends(this.factor, filled(byFactor)),
      narrow,
      narrow.then((parts) => ends(this.interval, parts)),
    ]);
    return {
      states,
      factors: [...factors.flat(), ...marking(factorEnds)],
      intervals: [...middles(intervals, intervalEnds), ...marking(intervalEnds)],
      estimated: true,
    };
  }

  private async sampled({ ids }: Band): Promise<Histogram> {
    const values = await this.factor.read(spread(ids, this.factor.sample));
    return values.map((value) => [value, ids.length / values.length]);
  }

  /** Sorts a sample of a band's cards into narrower bands of intervals. */
  private async narrowed({ from, to, ids }: Band): Promise<Band[]> {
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
    return filled(
      atLeast.map((found, index) => ({
        from: marks[index] ?? from,
        to: marks[index + 1] ?? to,
        ids: without(found, atLeast[index + 1] ?? []),
        weight,
      })),
    );
  }

  /** The least or the greatest value: that of a sample, unless a search finds cards beyond it. */
  private async extreme(
    measure: Measure,
    bands: Band[],
    direction: 1 | -1,
    find: (terms: string) => Promise<number[]>,
  ): Promise<number> {
    const band = bands.at(direction === 1 ? -1 : 0) as Band;
    for (let { ids } = band, areAll = (band.weight ?? 1) === 1; ; areAll = true) {
      const values = await measure.read(spread(ids, measure.sample));
      const best = direction === 1 ? Math.max(...values) : Math.min(...values);
      if ((areAll && ids.length <= measure.sample) || (direction === -1 && best <= measure.least))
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

function filled(bands: Band[]): Band[] {
  return bands.filter(({ ids }) => ids.length > 0);
}

/** Entries that set a histogram's ends and weigh nothing. */
function marking(ends: number[]): Histogram {
  return ends.map((value) => [value, 0]);
}

/** Spreads each band's cards evenly over a few values within it. */
function middles(bands: Band[], [min = 0, max = 0]: number[]): Histogram {
  const STEPS = 10;
  return bands.flatMap(({ from, to, ids, weight = 1 }) => {
    const [low, high] = [Math.max(from, min, 1), Math.min(to - 1, max)];
    // Long intervals grow rarer, so the steps are geometric.
    return Array.from({ length: STEPS }, (_, step) => [
      Math.min(Math.round(low * (high / low) ** ((step + 0.5) / STEPS)), high),
      (ids.length * weight) / STEPS,
    ]);
  });
}
