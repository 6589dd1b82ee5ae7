import { sum } from '@/core/lists';
import type { Entry } from './catalog';
import { DIMENSIONS } from './models';
import type { StoredVector } from './vector-file';

/** BM25's usual constants. */
const [K1, B] = [1.2, 0.75];
/** A note cannot hold all of a page, so one with this many of its rarest terms gets full marks. */
const TERMS_OF_A_FULL_MATCH = 8;
/** Fusing by rank would let weak matches of words crowd out good ones of meaning. */
const WEIGHT_OF_WORDS = 0.2;

export interface Match {
  noteId: number;
  text: string;
  score: number;
}

/** The positions of the notes that have a term, and how often each has it. */
interface Postings {
  at: number[];
  counts: number[];
}

/**
 * For each topic, BM25 of each note as a share of a full match. One pass over all terms takes
 * milliseconds, so there is no inverted index to build or keep up to date.
 */
export function wordScores(notes: readonly Entry[], topics: number[][]): Float32Array[] {
  const postings = new Map<number, Postings>(
    topics.flat().map((term) => [term, { at: [], counts: [] }]),
  );
  notes.forEach(({ terms }, at) => {
    for (const term of terms) {
      const found = postings.get(term);
      if (!found) continue;
      if (found.at.at(-1) !== at) found.at.push(at);
      const last = found.at.length - 1;
      found.counts[last] = (found.counts[last] ?? 0) + 1;
    }
  });
  const meanLength = sum(notes.map(({ terms }) => terms.length)) / notes.length;
  const damping = notes.map(({ terms }) => K1 * (1 - B + (B * terms.length) / meanLength));

  return topics.map((terms) => {
    const scores = new Float32Array(notes.length);
    const rarities = [...new Set(terms)].map((term) => {
      const found = postings.get(term) as Postings;
      const rarity = Math.log((notes.length + 1) / (found.at.length + 0.5));
      found.at.forEach((at, index) => {
        const count = found.counts[index]!;
        scores[at]! += (rarity * count * (K1 + 1)) / (count + damping[at]!);
      });
      return rarity;
    });
    const full = sum(rarities.sort((a, b) => b - a).slice(0, TERMS_OF_A_FULL_MATCH));
    const divisor = Math.max(full, highest(scores)) || 1;
    for (let at = 0; at < scores.length; at++) scores[at]! /= divisor;
    return scores;
  });
}

/** For each topic, the cosine with each note, or NaN where a note has no vector yet. */
export function meaningScores(
  notes: readonly (StoredVector | undefined)[],
  topics: Float32Array[],
): Float32Array[] {
  const scores = topics.map(() => new Float32Array(notes.length).fill(NaN));
  // Four topics in one pass take about half the time of four passes.
  for (let first = 0; first < topics.length; first += 4) {
    const group = [0, 1, 2, 3].map((step) => Math.min(first + step, topics.length - 1));
    const [a, b, c, d] = group.map((at) => topics[at]) as Four<Float32Array>;
    const [ofA, ofB, ofC, ofD] = group.map((at) => scores[at]) as Four<Float32Array>;
    notes.forEach((note, at) => {
      if (note) [ofA[at], ofB[at], ofC[at], ofD[at]] = cosines(note, a, b, c, d);
    });
  }
  return scores;
}

type Four<T> = [T, T, T, T];

function cosines(
  { values, scale }: StoredVector,
  a: Float32Array,
  b: Float32Array,
  c: Float32Array,
  d: Float32Array,
): Four<number> {
  let withA = 0;
  let withB = 0;
  let withC = 0;
  let withD = 0;
  for (let at = 0; at < DIMENSIONS; at++) {
    const value = values[at]!;
    withA += value * a[at]!;
    withB += value * b[at]!;
    withC += value * c[at]!;
    withD += value * d[at]!;
  }
  return [withA * scale, withB * scale, withC * scale, withD * scale];
}

/** One topic's best notes. */
export function bestOf(
  notes: readonly Entry[],
  limit: number,
  byWords: Float32Array,
  byMeaning?: Float32Array,
): Match[] {
  const [topWords, topMeaning] = [highest(byWords), byMeaning ? highest(byMeaning) : 0];
  const best: Match[] = [];
  notes.forEach(({ noteId, text }, at) => {
    const words = byWords[at]!;
    let meaning = byMeaning?.[at] ?? NaN;
    // Without a vector, the best match of words stands level with the best of meaning.
    if (Number.isNaN(meaning)) meaning = words && Math.max(words, (topMeaning * words) / topWords);
    const score = WEIGHT_OF_WORDS * words + (1 - WEIGHT_OF_WORDS) * meaning;
    if (score <= (best[limit - 1]?.score ?? 0)) return;
    best.push({ noteId, text, score });
    best.sort((a, b) => b.score - a.score).splice(limit);
  });
  return best;
}

function highest(scores: Float32Array): number {
  let top = 0;
  for (const score of scores) if (score > top) top = score;
  return top;
}
