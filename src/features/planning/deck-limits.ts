import type { Limits, Overrides } from '@/anki/client/actions/decks';
import type { DeckConfig } from '@/anki/client/actions/replies';
import { type DeckTree, lineageOf } from '@/anki/ports/deck-tree';
import { type DeckPort, roundFloat32 } from '@/anki/ports/decks';
import type { StudyState } from '@/anki/ports/memory';

export const HIGHEST_LIMIT = 9999;
/** Anki's `NewCardGatherPriority`. Its last value goes deck by deck too, and at random within each. */
export const GATHER = {
  deck: 0,
  lowestPosition: 1,
  highestPosition: 2,
  randomNotes: 3,
  randomCards: 4,
};
const USUAL_RETENTION = 0.9;
const UNLIMITED: Settings = {
  newPerDay: HIGHEST_LIMIT,
  reviewsPerDay: HIGHEST_LIMIT,
  desiredRetention: USUAL_RETENTION,
};

export type Settings = Required<Limits> & { desiredRetention: number };

/** A deck that holds selected cards, or a parent of one. */
export interface StudyDeck {
  id: number;
  name: string;
  preset: DeckConfig;
  /** As they are now. */
  settings: Settings;
  /** Those of them that the deck has in place of its preset's. */
  own: Overrides['options'];
  /** Those of its own that no tool can change here. */
  locked: Overrides['options'];
  todayOnly: Limits;
  /** With its subdecks, and whether selected or not. */
  studiedToday: { new: number; reviews: number };
}

/** The decks of some cards with their parents, in Anki's order: each deck before its subdecks. */
export async function studyDecksOf(
  { cards, studiedToday }: StudyState,
  tree: DeckTree,
  port: DeckPort,
): Promise<StudyDeck[]> {
  const homes = new Set(cards.map(({ deckId }) => deckId));
  const names = new Set(tree.all.flatMap(({ id, name }) => (homes.has(id) ? lineageOf(name) : [])));
  const decks = tree.all.filter(({ name }) => names.has(name));
  const [presets, overrides] = await Promise.all([
    Promise.all(decks.map((deck) => port.config(deck))),
    port.overrides(),
  ]);
  const overridden = decks.find(({ id }) => Object.keys(overrides?.get(id)?.options ?? {}).length);
  const canSetOwn = overridden && (await port.options(overridden)).complete;

  return decks.map(({ id, name }, index) => {
    const preset = presets[index] as DeckConfig;
    const { options = {}, todayOnly = {} } = overrides?.get(id) ?? {};
    // A damaged card can have a filtered deck for its home.
    const own = preset.dyn ? UNLIMITED : options;
    const retention = own.desiredRetention ?? preset.desiredRetention;
    return {
      ...{ id, name, preset, own, todayOnly, locked: canSetOwn && !preset.dyn ? {} : own },
      settings: {
        newPerDay: own.newPerDay ?? preset.new.perDay,
        reviewsPerDay: own.reviewsPerDay ?? preset.rev.perDay,
        desiredRetention: retention && retention < 1 ? roundFloat32(retention) : USUAL_RETENTION,
      },
      studiedToday: studiedToday.find(({ deckId }) => deckId === id) ?? { new: 0, reviews: 0 },
    };
  });
}
