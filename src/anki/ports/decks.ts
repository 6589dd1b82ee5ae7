import { Failure, invalid } from '@/core/failure';
import { sum } from '@/core/lists';
import { inDecks } from '@/text/search';
import type { ResultOf } from '../client/actions';
import type { Filter, Options, Overrides, OwnSettings } from '../client/actions/decks';
import type { DeckConfig, DeckStats } from '../client/actions/replies';
import { type Deck, DeckTree, lineageOf } from './deck-tree';
import { Port } from './port';
import type { DeckSnapshot } from './snapshots';

/** What can be studied today under the daily limits, as Anki's deck list shows it. */
export interface DueCounts {
  new: number;
  learning: number;
  review: number;
}

const EMPTY: DeckStats = { new_count: 0, learn_count: 0, review_count: 0, total_in_deck: 0 };

export type FsrsFit = ResultOf<'engine.optimizeFsrs'>;

type Named = Pick<Deck, 'name'>;

export interface OptionsInForce {
  options: Options;
  /** The options that the deck or the collection holds, and not the preset. */
  own: string[];
  /** False if the deck's description and its own limits could not be seen. */
  complete: boolean;
}

/** All decks with their counts. */
export interface DeckOverview {
  tree: DeckTree;
  statsOf: (deck: Deck) => DeckStats;
  /** The new cards that lie in the deck itself, whatever the daily limits. None is suspended or buried. */
  newIn: (deck: Deck) => number;
  /** In all decks, whatever the daily limits. */
  reviewsDue: number;
}

export abstract class DeckPort extends Port {
  abstract overview(): Promise<DeckOverview>;
  /** Of a normal deck that has this preset. */
  abstract optionsInForce(deck: Named, preset: DeckConfig): Promise<OptionsInForce>;
  /** By deck id. `undefined` if they cannot be read. */
  abstract overrides(): Promise<Map<number, Overrides> | undefined>;
  /** `undefined` if they cannot be read. */
  abstract ownSettings(deck: string): Promise<OwnSettings | undefined>;

  /** Fits parameters to the reviews of the deck's preset, and saves nothing. */
  abstract optimizeFsrs(deck: string): Promise<FsrsFit>;

  /** It does nothing where they cannot be read either. */
  abstract setOwnSettings(deck: string, settings: OwnSettings): Promise<unknown>;
  abstract setOptions(deck: string, options: Partial<Options>): Promise<unknown>;
  abstract setFilter(deck: string, filter: Filter): Promise<unknown>;
  abstract setPreset(decks: string[], presetId: number): Promise<unknown>;

  /** Never cached: asking for the statistics of a deck that was just deleted would bring it back. */
  async tree(): Promise<DeckTree> {
    return new DeckTree(await this.anki.call('deckNamesAndIds'));
  }

  /** Due counts include subdecks; `total_in_deck` does not. */
  async stats(decks: readonly Deck[]): Promise<(deck: Deck) => DeckStats> {
    return statsByDeck(
      await this.anki.call('getDeckStats', { decks: decks.map(({ name }) => name) }),
    );
  }

  async dueCounts(roots: readonly Deck[]): Promise<DueCounts> {
    return dueCountsOf(roots.map(await this.stats(roots)));
  }

  async config({ name }: Named): Promise<DeckConfig> {
    const config = await this.anki.call('getDeckConfig', { deck: name });
    if (!config) throw new Failure('notFound', `The deck "${name}" has just been removed.`);
    return config;
  }

  async options(deck: Named): Promise<OptionsInForce & { preset: DeckConfig }> {
    const preset = await this.config(deck);
    if (preset.dyn)
      throw invalid(
        `"${deck.name}" is a filtered deck, which has no options.`,
        'Its cards follow their home decks.',
      );
    const { options, ...rest } = await this.optionsInForce(deck, preset);
    options.desiredRetention = roundFloat32(options.desiredRetention);
    for (const key of ['params', 'learningSteps'] as const)
      options[key] = options[key].map(roundFloat32);
    return { options, preset, ...rest };
  }

  /** Whether FSRS is at work: some card has a memory state. */
  async usesFsrs(): Promise<boolean> {
    return (await this.ports.cards.find('prop:s>0')).length > 0;
  }

  /** `null` for a normal deck. */
  async filter(deck: Deck): Promise<Required<Filter> | null> {
    const [{ dyn, terms = [], resched: reschedule = true }, cardIds] = await Promise.all([
      this.config(deck),
      this.ports.cards.find(inDecks([deck])),
    ]);
    return dyn ? { terms, reschedule, cardIds } : null;
  }

  async snapshot({ name }: Named): Promise<DeckSnapshot> {
    const { dyn, id } = await this.config({ name });
    return dyn ? { name } : { name, presetId: id, own: await this.ownSettings(name) };
  }

  /** From API v1, which a newer AnkiConnect has too. */
  rename(id: number, name: string): Promise<unknown> {
    return this.anki.call('decks.update', { deck: { id: String(id) }, name });
  }

  /** With its subdecks and cards. The cards of a filtered deck go home. */
  remove(name: string): Promise<unknown> {
    return this.anki.call('deleteDecks', { decks: [name], cardsToo: true });
  }

  /** Anki puts cards meant for a filtered deck in Default, and moving them there corrupts them. */
  async refuseFiltered(tree: DeckTree, names: readonly string[]): Promise<void> {
    const nearest = names.flatMap(
      (name) =>
        lineageOf(name)
          .map((level) => tree.find(level))
          .findLast(Boolean) ?? [],
    );
    const configs = await Promise.all(nearest.map((deck) => this.config(deck)));
    const filtered = nearest.find((_, index) => configs[index]?.dyn);
    if (filtered) {
      throw invalid(
        `"${filtered.name}" is a filtered deck, which only borrows cards from others.`,
        'Name a normal deck.',
      );
    }
  }
}

export function statsByDeck(byId: Record<string, DeckStats>): (deck: Deck) => DeckStats {
  // Anki leaves an empty Default deck out.
  return ({ id }) => byId[id] ?? EMPTY;
}

export function dueCountsOf(decks: readonly DeckStats[]): DueCounts {
  return {
    new: sum(decks.map((deck) => deck.new_count)),
    learning: sum(decks.map((deck) => deck.learn_count)),
    review: sum(decks.map((deck) => deck.review_count)),
  };
}

export function buriesSiblings(preset: DeckConfig): boolean {
  return preset.new.bury || preset.rev.bury || preset.buryInterdayLearning;
}

/** Anki keeps fractions in 32 bits, so 0.9 comes back as 0.8999999761581421. */
export function roundFloat32(value: number): number {
  return Number(Math.fround(value).toPrecision(7));
}
