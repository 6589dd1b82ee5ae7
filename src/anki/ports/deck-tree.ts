import { foldCase, suggest } from '@/text/names';
import { Failure } from '@/core/failure';

export const DEFAULT_DECK_ID = 1;

export interface Deck {
  id: number;
  name: string;
}

/** The decks of the collection at one moment, in Anki's order: each deck before its subdecks. */
export class DeckTree {
  readonly all: Deck[];
  private readonly byKey: Map<string, Deck>;
  /** Making a key is slow, and an import asks for each row. */
  private readonly byName: Map<string, Deck>;

  constructor(idsByName: Record<string, number>) {
    const keyed = Object.entries(idsByName)
      .map(([name, id]) => [deckKey(name), { id, name }] as const)
      .sort(([a], [b]) => (a < b ? -1 : 1));
    this.all = keyed.map(([, deck]) => deck);
    this.byKey = new Map(keyed);
    this.byName = new Map(this.all.map((deck) => [deck.name, deck]));
  }

  find(name: string): Deck | undefined {
    return this.byName.get(name) ?? this.byKey.get(deckKey(name));
  }

  get(name: string): Deck {
    const deck = this.find(name);
    if (!deck) throw this.notFound(name);
    return deck;
  }

  notFound(name: string, remedy = ''): Failure {
    const names = this.all.map((deck) => deck.name);
    const hint = `${suggest(name, names)} ${remedy}`.trim();
    return new Failure('notFound', `There is no deck "${name}".`, hint);
  }

  /** The named deck, or with no name the top-level decks. */
  roots(name?: string): Deck[] {
    return name === undefined
      ? this.all.filter((deck) => !deck.name.includes('::'))
      : [this.get(name)];
  }

  /** The named deck and its subdecks, or with no name all decks. */
  family(name?: string): Deck[] {
    return name === undefined ? this.all : this.withSubdecks(this.get(name));
  }

  withSubdecks(root: Deck): Deck[] {
    return this.all.filter(({ name }) => isWithin(name, root.name));
  }
}

/** Equal for every spelling of one deck's name, and sorts as Anki sorts decks. */
export function deckKey(name: string): string {
  return name.split('::').map(foldCase).join('\x1f');
}

/** For names as Anki stores them. */
export function isWithin(name: string, ancestor: string): boolean {
  return name === ancestor || name.startsWith(`${ancestor}::`);
}

/** `A::B::C` gives `A`, `A::B` and `A::B::C`. */
export function lineageOf(name: string): string[] {
  const levels = name.split('::');
  return levels.map((_, depth) => levels.slice(0, depth + 1).join('::'));
}
