import fc from 'fast-check';
import { lowestFirst } from '@/anki/classic/queue/lowest-first';

function over(dues: number[], wanted: number) {
  const cards: any[] = dues.map((due, cardId) => ({ cardId, due }));
  const cost = { read: 0 };
  const batches = lowestFirst({
    ids: cards.map(({ cardId }) => cardId),
    wanted,
    read: async (ids) => ((cost.read += ids.length), ids.map((id) => cards[id])),
    upTo: async (last) => cards.filter(({ due }) => due <= last.due).map(({ cardId }) => cardId),
  });
  return { batches, cost };
}

it('gives every card once, and never splits a day between two batches', async () => {
  const dues = fc.array(fc.nat(60), { maxLength: 400, size: 'max' });

  await fc.assert(
    fc.asyncProperty(dues, fc.integer({ min: 1, max: 30 }), async (dues, wanted) => {
      const { batches, cost } = over(dues, wanted);
      const seen: number[] = [];
      for await (const batch of batches) {
        expect(batch.every(({ due }) => due > (seen.at(-1) ?? -1))).toBe(true);
        seen.push(...batch.map(({ due }) => due));
      }
      expect(seen).toEqual(dues.toSorted((a, b) => a - b));
      expect(cost.read).toBe(dues.length);
    }),
    { seed: 1 },
  );
});

it('reads a small part of a large deck to find its first cards', async () => {
  const { batches, cost } = over(
    Array.from({ length: 20_000 }, (_, i) => (i * 7919) % 20_011),
    20,
  );

  const { value } = await batches.next();

  expect(value.length).toBeGreaterThanOrEqual(20);
  expect(cost.read).toBeLessThan(600);
});
