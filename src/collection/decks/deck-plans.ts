import { invalid } from '@/core/failure';
import type { DeckChange } from '../write/change';
import { deckKey, type DeckTree } from './deck-tree';

/** The decks that a write needs: those that exist, and the levels that it must create. */
export class NeededDecks {
  private readonly missing = new Map<string, DeckChange>();
  /** The stored name of each new deck, by the name given. An import asks for each row. */
  private readonly planned = new Map<string, string>();

  constructor(readonly tree: DeckTree) {}

  /** The name that Anki has or will store. Anki would call an empty level `blank`; we refuse it. */
  nameFor(name: string, mayCreate: boolean): string {
    const planned = mayCreate && this.planned.get(name);
    if (planned) return planned;
    const existing = this.tree.find(name);
    if (existing) return existing.name;
    if (!mayCreate) throw this.tree.notFound(name, 'To make a new deck, pass createDeck: true.');

    const levels = name.split('::').map((level) => level.trim().normalize('NFC'));
    if (levels.some((level) => /^$|^:|:$|\p{Cc}|\p{Cs}/u.test(level))) {
      throw invalid(
        `The deck name ${JSON.stringify(name)} has an empty level, a stray colon or a control character.`,
        'Separate levels with exactly two colons, as in Languages::Spanish.',
      );
    }
    const stored = levels.reduce(
      (above, level) => this.level(above ? `${above}::${level}` : level),
      '',
    );
    this.planned.set(name, stored);
    return stored;
  }

  /** The creations that these decks need, parents first. */
  changesFor(names: readonly string[]): DeckChange[] {
    const keys = [...new Set(names)].map((name) => `${deckKey(name)}\x1f`);
    return [...this.missing]
      .filter(([level]) => keys.some((key) => key.startsWith(`${level}\x1f`)))
      .map(([, change]) => change);
  }

  private level(name: string): string {
    const known = this.tree.find(name) ?? this.missing.get(deckKey(name))?.after;
    if (!known) this.missing.set(deckKey(name), { kind: 'deck', before: null, after: { name } });
    return known?.name ?? name;
  }
}
