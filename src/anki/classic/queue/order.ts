import type { CardValues } from '../../client/actions/replies';
import type { Candidate } from './gatherer';

const FNV_OFFSET = 0xcbf29ce484222325n;
const FNV_PRIME = 0x100000001b3n;

const Mix = { among: 0, after: 1, before: 2 } as const;

/** Anki's shuffle of cards due on one day: FNV-1a over id and `mod`, compared as signed. */
function tieBreak({ cardId, mod = 0 }: Candidate): bigint {
  let hash = FNV_OFFSET;
  for (const value of [BigInt(cardId), BigInt(mod)]) {
    for (let shift = 0n; shift < 64n; shift += 8n) {
      hash = BigInt.asUintN(64, (hash ^ ((value >> shift) & 0xffn)) * FNV_PRIME);
    }
  }
  return BigInt.asIntN(64, hash);
}

export function byKeys(
  cards: readonly Candidate[],
  keysOf: (card: Candidate) => number[],
): Candidate[] {
  return cards
    .map((card) => ({ card, keys: keysOf(card), hash: tieBreak(card) }))
    .sort((a, b) => {
      const difference = a.keys.map((key, index) => key - (b.keys[index] ?? 0)).find(Boolean);
      return difference ?? (a.hash < b.hash ? -1 : 1);
    })
    .map(({ card }) => card);
}

export function byDueDay(cards: readonly Candidate[]): Candidate[] {
  return byKeys(cards, ({ due }) => [due]);
}

export function byPosition(cards: readonly CardValues[]): CardValues[] {
  return cards.toSorted((a, b) => a.due - b.due || a.ord - b.ord || a.cardId - b.cardId);
}

/** Cards that were answered before come ahead of those that never were. */
export function byDueTime(cards: readonly CardValues[]): CardValues[] {
  return cards.toSorted((a, b) => Number(a.reps === 0) - Number(b.reps === 0) || a.due - b.due);
}

/** Puts `extra` before, after or evenly among `main`. Rounds to 32-bit floats as Anki does, to match its ties. */
export function mix<T>(main: readonly T[], extra: readonly T[], mode: number): T[] {
  if (mode === Mix.after) return [...main, ...extra];
  if (mode === Mix.before) return [...extra, ...main];

  const spacing = Math.fround((main.length + 1) / (extra.length + 1));
  return [
    ...main.map((item, index) => ({ item, place: index + 1 })),
    ...extra.map((item, index) => ({ item, place: Math.fround((index + 1) * spacing) })),
  ]
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}
