import type { Limits, Overrides } from '@/anki/client/actions/decks';
import type { DeckConfig } from '@/anki/client/actions/replies';
import { type Deck, type DeckTree, lineageOf } from '@/anki/ports/deck-tree';
import { currentJob } from '@/core/job';

interface OtherDecks {
  tree: DeckTree;
  presets: Map<string, DeckConfig>;
  overrides?: Map<number, Overrides>;
  /** The other decks whose preset gets the new limit. */
  alsoSet: string[];
}

/** Warns of a today-only limit or a parent deck's limit that overrides the deck's new one. */
export function warnOfOtherLimits(
  deck: Deck,
  key: keyof Limits,
  limit: number,
  { tree, presets, overrides, alsoSet }: OtherDecks,
): void {
  const todayOnly = overrides?.get(deck.id)?.todayOnly[key];
  if (todayOnly !== undefined)
    currentJob().warn(
      `The user has set ${key} to ${todayOnly} for today only, and that still holds.`,
    );
  for (const parent of lineageOf(deck.name).slice(0, -1)) {
    const ofPreset = alsoSet.includes(parent)
      ? limit
      : presets.get(parent)?.[key === 'newPerDay' ? 'new' : 'rev'].perDay;
    const cap = overrides?.get(tree.get(parent).id)?.options[key] ?? ofPreset ?? limit;
    if (cap < limit)
      currentJob().warn(
        `When the user studies "${parent}", its ${key} of ${cap} also limits this deck.`,
      );
  }
}
