import type { CardValues } from '../../client/actions/replies';
import { ascending, spread } from '@/core/lists';

const SAMPLE_SIZE = 40;

const byDue = (a: CardValues, b: CardValues): number => a.due - b.due;

interface Candidates {
  ids: readonly number[];
  /** How many are likely to be needed. It affects the cost, never the order. */
  wanted: number;
  read(ids: number[]): Promise<CardValues[]>;
  /** The ids of all cards whose `due` is at most this card's. */
  upTo(card: CardValues): Promise<number[]>;
}

/**
 * Yields cards in batches of rising `due`, reading as few as it can: reading a card renders it,
 * while a search is cheap. A sample gives a bound, and a search gives all cards within it.
 */
export async function* lowestFirst(candidates: Candidates): AsyncGenerator<CardValues[]> {
  const { wanted } = candidates;
  const unread = new Set(ascending(candidates.ids));
  let held: CardValues[] = [];
  const read = async (ids: number[]): Promise<CardValues[]> => {
    ids.forEach((id) => unread.delete(id));
    const cards = await candidates.read(ids);
    held = held.concat(cards);
    return cards.toSorted(byDue);
  };

  while (unread.size + held.length > 0) {
    let pool = [...unread];
    let bound = Infinity;
    while (pool.length > 2 * (wanted + SAMPLE_SIZE)) {
      const sample = await read(spread(pool, SAMPLE_SIZE));
      // A little high, since a bound that is too low costs another round.
      const card = sample[Math.ceil((1.25 * wanted * sample.length) / pool.length)];
      if (!card || card.due >= bound) break;
      bound = card.due;
      pool = (await candidates.upTo(card)).filter((id) => unread.has(id));
    }
    await read(pool.filter((id) => unread.has(id)));
    yield held.filter(({ due }) => due <= bound).sort(byDue);
    held = held.filter(({ due }) => due > bound);
  }
}
