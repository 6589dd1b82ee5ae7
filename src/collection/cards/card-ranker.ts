import { Injectable } from '@nestjs/common';
import { inChunks } from '@/anki/chunks';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { CardReader } from './card-reader';

/** A number that a card has and a search can compare, in whole steps from `from` up to before `to`. */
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
/** A search that names more cards than this is slower than one through the whole collection. */
const MOST_NAMED = 500;

/** Cards whose values lie from `from` up to before `to`. */
interface Band {
  from: number;
  to: number;
  ids: number[];
}

/**
 * Orders and measures cards by searching for ever narrower ranges. AnkiConnect cannot sort, and
 * reading a card renders it, which would take 20 seconds for a large collection.
 */
@Injectable()
export class CardRanker {
  constructor(private readonly cards: CardReader) {}

  /** Only the places from `start` up to before `end` are in full order. Cards without a value come last. */
  async sort(
    ids: number[],
    name: MeasureName,
    { descending, start, end }: { descending: boolean; start: number; end: number },
  ): Promise<number[]> {
    const measure = MEASURES[name];
    const bands = await this.narrow(
      await this.split({ ...measure, ids }, measure, descending),
      measure,
      (band, place) => band.ids.length > 1 && place < end && place + band.ids.length > start,
      descending,
    );
    if (ids.length > 0 && bands.length === 0)
      currentJob().warn(`None of these cards has a value for ${name}, so they are not sorted.`);
    return unique([...bands.flatMap((band) => band.ids), ...ids]);
  }

  /** Each card's value in steps, if it has one. */
  async measure(ids: number[], name: MeasureName): Promise<Map<number, number>> {
    const measure = MEASURES[name];
    const bands = await this.split({ ...measure, ids }, measure);
    return lowerEnds(await this.narrow(bands, measure, () => true));
  }

  /**
   * Batches of rising value, each twice as large as the last. It gives each card a rank, which is equal only
   * for equal values. Cards without a value come first. `descending` turns all this round.
   */
  async *rising(
    ids: number[],
    name: MeasureName,
    first: number,
    descending = false,
  ): AsyncGenerator<Map<number, number>> {
    const measure = MEASURES[name];
    let bands = await this.split({ ...measure, ids }, measure);
    const measured = lowerEnds(bands);
    const others = ids.filter((id) => !measured.has(id));
    if (others.length > 0) bands.unshift({ from: measure.from - 1, to: measure.from, ids: others });
    if (descending) bands.reverse();

    for (let size = first; bands.length > 0; size *= 2) {
      bands = await this.narrow(
        bands,
        measure,
        ({ ids }, place) => ids.length > 1 && place < size,
        descending,
      );
      let place = 0;
      const last = bands.findIndex(({ ids }) => (place += ids.length) >= size);
      yield lowerEnds(bands.splice(0, last + 1 || bands.length));
    }
  }

  private async narrow(
    bands: Band[],
    measure: Measure,
    matters: (band: Band, place: number) => boolean,
    descending = false,
  ): Promise<Band[]> {
    for (;;) {
      let place = 0;
      const open = bands.filter((band) => {
        place += band.ids.length;
        return band.to - band.from > 1 && matters(band, place - band.ids.length);
      });
      if (open.length === 0) return bands;
      const parts = new Map(
        await inChunks(open, { first: 25, label: 'Sorting cards' }, (chunk) =>
          Promise.all(
            chunk.map(async (band) => [band, await this.split(band, measure, descending)] as const),
          ),
        ),
      );
      bands = bands.flatMap((band) => parts.get(band) ?? band);
    }
  }

  /** The parts are narrow near zero, where most values lie. */
  private async split(
    { from, to, ids }: Band,
    { property, inSearch = Number }: Measure,
    descending = false,
  ): Promise<Band[]> {
    if (ids.length === 0) return [];
    const [low, high] = [Math.asinh(from), Math.asinh(to)];
    const inner = Array.from({ length: PARTS - 1 }, (_, part) =>
      Math.round(Math.sinh(low + ((high - low) * (part + 1)) / PARTS)),
    );
    const marks = unique([from, ...inner, to]);
    const named = ids.length > MOST_NAMED ? '' : `cid:${ids.join(',')}`;
    const members = new Set(ids);
    const parts = marks.slice(1).map(async (to, index) => {
      const from = marks[index] as number;
      const range = `prop:${property}>=${inSearch(from)} prop:${property}<${inSearch(to)}`;
      const found = await this.cards.find(`${named} ${range}`);
      return { from, to, ids: found.filter((id) => members.has(id)) };
    });
    const filled = (await Promise.all(parts)).filter((part) => part.ids.length > 0);
    return descending ? filled.reverse() : filled;
  }
}

function lowerEnds(bands: Band[]): Map<number, number> {
  return new Map(bands.flatMap(({ from, ids }) => ids.map((id) => [id, from])));
}
