import type { Entry } from './catalog';
import { overlapOf } from './claim';

/** For each claim, the notes whose claims may be alike, the closest first. */
export function overlapping(notes: Iterable<Entry>, claims: number[][], most: number): number[][] {
  const signatures = Int32Array.from(claims, signatureOf);
  const found = claims.map((): { noteId: number; overlap: number }[] => []);
  // By a note's number of words, the claims that are about as long.
  const fitting: number[][] = [];
  for (const { noteId, claim } of notes) {
    const ours = signatureOf(claim);
    const near = (fitting[claim.length] ??= claims.flatMap(({ length }, at) =>
      overlapOf(Math.min(length, claim.length), length, claim.length) > 0 ? at : [],
    ));
    for (const at of near) {
      const theirs = signatures[at]!;
      if ((ours & theirs) !== ours && (ours & theirs) !== theirs) continue;
      const other = claims[at]!;
      const shared = claim.filter((word) => other.includes(word)).length;
      const overlap = overlapOf(shared, claim.length, other.length);
      if (overlap > 0) found[at]?.push({ noteId, overlap });
    }
  }
  return found.map((all) =>
    all
      .sort((a, b) => b.overlap - a.overlap)
      .slice(0, most)
      .map(({ noteId }) => noteId),
  );
}

/** A bit for each word. If one claim has all words of another, it has all its bits, which is quick to rule out. */
function signatureOf(claim: number[]): number {
  let bits = 0;
  for (const word of claim) bits |= 1 << (word % 31);
  return bits;
}
