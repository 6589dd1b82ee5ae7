import { deckKey, type DeckTree } from '@/anki/ports/deck-tree';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import type { DeckCreation } from './deck-creation.change';
import { looksLikeSlip } from './deck-slips';

/** Resolves the deck names of a write, and plans to create the decks and parents that are missing. */
export class NeededDecks {
  private readonly missing = new Map<string, DeckCreation>();
  /** Caches the stored name of each new deck, since an import asks once per row. */
  private readonly planned = new Map<string, string>();

  constructor(readonly tree: DeckTree) {}

  /**
   * The deck's name as Anki stores it. Unless told, a missing deck may be made if its name does not look like a
   * slip. Refuses an empty level, which Anki would name `blank`.
   */
  nameFor(name: string, mayCreate = !looksLikeSlip(name, this.tree)): string {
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
  changesFor(names: readonly string[]): DeckCreation[] {
    const keys = [...new Set(names)].map((name) => `${deckKey(name)}\x1f`);
    return [...this.missing]
      .filter(([level]) => keys.some((key) => key.startsWith(`${level}\x1f`)))
      .map(([, change]) => change);
  }

  /** For a write that was not told to make a deck. */
  warnOfNew(names: readonly string[]): void {
    const made = unique(names).filter((name) => !this.tree.find(name));
    if (made.length > 0)
      currentJob().warn(`This makes ${counted(made.length, 'new deck')}: ${listSome(made)}.`);
  }

  private level(name: string): string {
    const known = this.tree.find(name) ?? this.missing.get(deckKey(name))?.after;
    if (!known) this.missing.set(deckKey(name), { kind: 'deck', before: null, after: { name } });
    return known?.name ?? name;
  }
}
