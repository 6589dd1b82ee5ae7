import { clozeNumbers, deletedTexts, withClozeNumbers, withoutDeletion } from '@/text/cloze';
import { isNear, looseKey } from '@/text/similarity';

/**
 * A card's history belongs to its cloze number. So each deletion of the new text gets the number that it has in
 * the old, whatever the file says, and a new deletion gets none that is `used` by a studied card.
 */
export function withOldNumbers(old: string, text: string, used: number[]): string {
  const hidden = (field: string, number: number): string =>
    looseKey(deletedTexts(field, number).join(' '));
  const shown = (field: string, number: number): string => looseKey(withoutDeletion(field, number));
  const holds = (whole: string, part: string): boolean => ` ${whole} `.includes(` ${part} `);
  const [open, free] = [clozeNumbers(text), clozeNumbers(old)];
  const numbers = new Map<number, number>();
  const pairUp = (fits: (then: number, now: number) => boolean): void => {
    for (const now of open) {
      const then = [now, ...free].find((number) => free.has(number) && fits(number, now));
      if (then === undefined) continue;
      numbers.set(now, then);
      open.delete(now);
      free.delete(then);
    }
  };
  const hidesTheSame = (then: number, now: number): boolean =>
    hidden(old, then) === hidden(text, now);
  const asksTheSame = (then: number, now: number): boolean => shown(old, then) === shown(text, now);

  pairUp((then, now) => hidesTheSame(then, now) && asksTheSame(then, now));
  pairUp((then, now) => then === now && hidesTheSame(then, now));
  pairUp(hidesTheSame);
  // A corrected answer, and then one that hides a word more or less.
  pairUp(asksTheSame);
  pairUp((then, now) => {
    const [a, b] = [hidden(old, then), hidden(text, now)];
    return holds(a, b) || holds(b, a) || isNear(a, b);
  });

  const taken = new Set([...used, ...numbers.values()]);
  let highest = Math.max(...taken, ...open);
  for (const now of open) numbers.set(now, taken.has(now) ? ++highest : now);
  return withClozeNumbers(text, (number) => numbers.get(number) ?? number);
}
