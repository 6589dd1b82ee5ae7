import { distance } from 'fastest-levenshtein';
import { listSome } from '@/core/lists';

/** Such a text has only one Unicode form, which spares the slow steps. */
export function isAscii(text: string): boolean {
  return !/[^\0-\x7f]/.test(text);
}

/** A name without its letter case or Unicode form. As in Anki, ß equals ss, and Turkish ı is not i. */
export function foldCase(name: string): string {
  if (isAscii(name)) return name.toLowerCase().trim();
  const folded = name.toLowerCase().replace(/[^ı]+/g, (part) => part.toUpperCase().toLowerCase());
  return folded.replaceAll('ς', 'σ').trim().normalize('NFC');
}

/** Finds a name in any letter case, and prefers an exact match. */
export function matchName(wanted: string, names: readonly string[]): string | undefined {
  if (names.includes(wanted)) return wanted;
  const folded = foldCase(wanted);
  return names.find((name) => foldCase(name) === folded);
}

/** A hint for a name that matched nothing: the nearest names, or else all of them. */
export function suggest(wanted: string, names: readonly string[]): string {
  const folded = foldCase(wanted).slice(0, 200);
  const nearest = names
    .map((name) => ({ name, distance: distanceTo(folded, foldCase(name)) }))
    .filter(({ distance }) => distance <= Math.max(2, folded.length / 3))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, 3);
  return nearest.length > 0
    ? `Did you mean ${nearest.map(({ name }) => `"${name}"`).join(' or ')}?`
    : `There are: ${listSome(names)}.`;
}

/** People name a subdeck or a child tag by its last part. */
function distanceTo(wanted: string, name: string): number {
  const leaf = name.split('::').at(-1) ?? name;
  return Math.min(distance(wanted, name), distance(wanted, leaf) + 0.5);
}

/** Tests names against a pattern in which `*` is any text and `?` one character. With neither, it may be any part of a name. */
export function globMatcher(pattern: string): (name: string) => boolean {
  const wanted = [...foldCase(/[*?]/.test(pattern) ? pattern : `*${pattern}*`)];
  return (name) => {
    const text = [...foldCase(name)];
    // Only the last star is retried. Glob libraries backtrack, and take seconds on `*a*a*a*a*a*a*a*b`.
    let [at, step, star, resume] = [0, 0, -1, 0];
    while (at < text.length) {
      if (wanted[step] === '*') [star, resume] = [++step, at];
      else if (wanted[step] === '?' || wanted[step] === text[at]) [at, step] = [at + 1, step + 1];
      else if (star === -1) return false;
      else [at, step] = [++resume, star];
    }
    return wanted.slice(step).every((character) => character === '*');
  };
}
