import { CardType } from '@/anki/client/actions/replies';
import type { CardPort } from '@/anki/ports/cards';
import { isWithin, lineageOf } from '@/anki/ports/deck-tree';
import type { StudyCard, StudyState } from '@/anki/ports/memory';
import { unique } from '@/core/lists';
import { inDeckNamed } from '@/text/search';
import { GATHER, HIGHEST_LIMIT, type StudyDeck } from './deck-limits';

/** A deck to study from. */
export interface Root {
  deck: StudyDeck;
  /** With its parents and subdecks. */
  family: StudyDeck[];
  /** The selected ones, with those of its subdecks. */
  cards: StudyCard[];
  /** The new cards a day that show them all in time. */
  needed: number;
  /** The new cards that are not selected, and compete with selected ones for its limit. */
  otherNew: number;
  /** Whether the lowest positions are enough to put its selected new cards before those. */
  followsPositions: boolean;
  /** Whether higher limits in its parents would bring on other decks' new cards, and Anki can do without them. */
  sparesParents: boolean;
}

export const isNew = ({ type }: StudyCard): boolean => type === CardType.new;

export const isOverdue = ({ type, due }: StudyCard): boolean => type === CardType.review && due < 0;

export function rootsOf(
  state: StudyState,
  decks: StudyDeck[],
  { deck: named, studyDays }: { deck?: string; studyDays: boolean[] },
  port: CardPort,
): Promise<Root[]> {
  const rootOf = async (deck: StudyDeck): Promise<Root> => {
    const lineage = decks.filter(({ name }) => isWithin(deck.name, name));
    const within = decks.filter(({ name }) => isWithin(name, deck.name));
    const ids = new Set(within.map(({ id }) => id));
    const cards = state.cards.filter(({ deckId }) => ids.has(deckId));
    const unseen = cards.filter(isNew);
    const [newInside = 0, newInTop = newInside] = await port.count(
      unique([deck, lineage[0] ?? deck]).map(
        ({ name }) => `${inDeckNamed(name)} is:new -is:suspended`,
      ),
    );
    const gather = deck.preset.newGatherPriority;
    return {
      deck,
      family: unique([...lineage, ...within]),
      cards,
      needed: newPerDayFor(unseen.length, lineage, studyDays),
      otherNew: unseen.length > 0 ? newInside - unseen.length : 0,
      followsPositions:
        gather === GATHER.lowestPosition ||
        (gather === GATHER.deck && unseen.every(({ deckId }) => deckId === deck.id)),
      sparesParents: newInTop > newInside && !state.limitsStartFromTop,
    };
  };
  return Promise.all(rootDecksOf(decks, state.cards, named).map(rootOf));
}

/** Those in which other new cards take the place of the selected ones, whatever their positions. */
export function crowdedRoots(roots: Root[]): Root[] {
  return roots.filter(({ otherNew, followsPositions }) => otherNew > 0 && !followsPositions);
}

/** The named deck, or else in each top-level deck the lowest that has all the cards. */
function rootDecksOf(decks: StudyDeck[], cards: StudyCard[], named?: string): StudyDeck[] {
  const ids = new Set(cards.map(({ deckId }) => deckId));
  const homes = decks.filter(({ id }) => ids.has(id)).map(({ name }) => name);
  const roots = unique(homes.map((name) => lineageOf(name)[0] as string)).map((top) => {
    const under = homes.filter((name) => isWithin(name, top));
    const shared = lineageOf(under[0] as string).filter((parent) =>
      under.every((name) => isWithin(name, parent)),
    );
    return shared.find((name) => name === named) ?? shared.at(-1);
  });
  return decks.filter(({ name }) => roots.includes(name));
}

/** The lowest limit for the last deck of `lineage` that shows this many cards in time. */
function newPerDayFor(unseen: number, lineage: StudyDeck[], studyDays: boolean[]): number {
  const laterDays = studyDays.slice(1).filter(Boolean).length;
  const roomToday = (limit: number): number =>
    Math.min(
      ...lineage.map((level) => {
        const usual = level === lineage.at(-1) ? limit : Math.max(limit, level.settings.newPerDay);
        return (level.todayOnly.newPerDay ?? usual) - level.studiedToday.new;
      }),
    );
  const seenAt = (limit: number): number =>
    limit * laterDays + (studyDays[0] ? Math.max(roomToday(limit), 0) : 0);
  let needed = 0;
  while (seenAt(needed) < unseen && needed < unseen + HIGHEST_LIMIT) needed++;
  // A limit for today only may leave no number that is enough.
  return seenAt(needed) < unseen ? unseen : needed;
}
