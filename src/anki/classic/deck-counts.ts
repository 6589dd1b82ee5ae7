import type { CardPort } from '../ports/cards';
import type { Deck } from '../ports/deck-tree';

/** How many cards match a search in each deck itself, not in its subdecks. */
export async function countByDeck(
  cards: CardPort,
  query: string,
  decks: readonly Deck[],
): Promise<(deck: Deck) => number> {
  const [atHome, borrowed] = await Promise.all([
    cards.decksOfMatches(query, decks),
    cards.find(`deck:filtered (${query})`).then((ids) => cards.deckNames(ids)),
  ]);
  const counts = new Map<string, number>();
  for (const names of [atHome, borrowed])
    names.forEach((name) => counts.set(name, (counts.get(name) ?? 0) + 1));
  return ({ name }) => counts.get(name) ?? 0;
}
