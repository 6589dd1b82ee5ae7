import type { Options } from '@/anki/client/actions/decks';
import type { Abilities } from '@/anki/ports/abilities';
import type { Texts } from '@/changes/shown-texts';

export function deckTexts(deck: string, description = ''): Texts {
  return { owner: `The deck "${deck}"`, byName: { description } };
}

/** The entries of `wanted` that differ from `current`. */
export function changedOptions(
  wanted: Partial<Options>,
  current: Partial<Options>,
): Partial<Options> {
  const entries = Object.entries(wanted).filter(([key, value]) => {
    const other = current[key as keyof Options];
    return value !== undefined && other !== undefined && !isClose(value, other);
  });
  return Object.fromEntries(entries);
}

function isClose(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => isClose(item, b[index]));
  }
  return typeof a === 'number' && typeof b === 'number'
    ? Math.abs(a - b) <= Math.abs(a) * 1e-6
    : a === b;
}

/** AnkiConnect would save FSRS parameters without recomputing the cards' memory states. */
export async function requireSettable(
  options: Partial<Options>,
  abilities: Abilities,
): Promise<void> {
  if ('fsrs' in options) await abilities.require('turn FSRS on or off');
  if ('params' in options) await abilities.require('change FSRS parameters');
  if ('description' in options) await abilities.require("change a deck's description");
}
