import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { DeckReader } from '../../decks/deck-reader';
import { DeckSettings, differing, digestOf } from '../../decks/deck-settings';
import type { Deck } from '../../decks/deck-tree';
import type {
  DeckChange,
  DeckRemoval,
  DeckRenaming,
  DeckSnapshot,
  FilterChange,
  OptionsChange,
  PresetChoice,
  Seen,
} from '../change';
import { halfway, type Writer } from '../writer';

@Injectable()
abstract class DecksWriter {
  readonly pace = { first: 25, label: 'Changing decks' };

  constructor(
    protected readonly anki: AnkiClient,
    protected readonly capabilities: Capabilities,
    protected readonly decks: DeckReader,
    protected readonly settings: DeckSettings,
  ) {}

  protected remove(name: string): Promise<unknown> {
    return this.anki.call('deleteDecks', { decks: [name], cardsToo: true });
  }
}

export class DeckWriter extends DecksWriter implements Writer<DeckChange> {
  send(changes: DeckChange[]): Promise<unknown>[] {
    return changes.map(({ after }) =>
      this.anki.call('createDeck', { deck: after.name }).then(() => halfway(this.configure(after))),
    );
  }

  async readBack(changes: DeckChange[]): Promise<(Deck | undefined)[]> {
    const tree = await this.decks.tree();
    return changes.map(({ after }) => tree.find(after.name));
  }

  settle(change: DeckChange, { id }: Deck): DeckChange {
    return { ...change, deckId: id };
  }

  private async configure({
    name: deck,
    presetId: configId,
    own: settings,
  }: DeckSnapshot): Promise<void> {
    if (configId) await this.anki.call('setDeckConfigId', { decks: [deck], configId });
    if (settings && (await this.capabilities.has('engine.setDeckSettings'))) {
      await this.anki.call('engine.setDeckSettings', { deck, settings });
    }
  }
}

export class DeckRemovalWriter extends DecksWriter implements Writer<DeckRemoval> {
  send(changes: DeckRemoval[]): Promise<unknown>[] {
    return changes.map(({ before }) => this.remove(before.name));
  }

  async readBack(changes: DeckRemoval[]): Promise<(true | undefined)[]> {
    const tree = await this.decks.tree();
    return changes.map(({ before }) => !tree.find(before.name) || undefined);
  }
}

export class DeckNameWriter extends DecksWriter implements Writer<DeckRenaming> {
  send(changes: DeckRenaming[]): Promise<unknown>[] {
    return changes.map(({ deckId, after: name }) =>
      this.anki.call('decks.update', { deck: { id: String(deckId) }, name }),
    );
  }

  async readBack(changes: DeckRenaming[]): Promise<(true | undefined)[]> {
    const { all } = await this.decks.tree();
    return changes.map(
      ({ deckId, after }) =>
        all.some(({ id, name }) => id === deckId && name === after) || undefined,
    );
  }
}

export class FilterWriter extends DecksWriter implements Writer<FilterChange> {
  /** Removing a filtered deck sends its cards home. */
  send(changes: FilterChange[]): Promise<unknown>[] {
    return changes.map(({ deck, after }) =>
      after ? this.anki.call('engine.setFilteredDeck', { deck, ...after }) : this.remove(deck),
    );
  }

  async readBack(changes: FilterChange[]): Promise<(Seen<FilterChange> | undefined)[]> {
    const tree = await this.decks.tree();
    return Promise.all(
      changes.map(async ({ deck: name, after }) => {
        const deck = tree.find(name);
        if (!deck || !after) return deck || after ? undefined : { cardIds: [] };
        const now = await this.settings.filter(deck);
        // Anki spells the search in its own way.
        const holds =
          now?.reschedule === after.reschedule && now.terms[0]?.[1] === after.terms[0]?.[1];
        return holds ? now : undefined;
      }),
    );
  }

  settle(change: FilterChange, seen: Seen<FilterChange>): FilterChange {
    return { ...change, after: change.after && { ...change.after, ...seen } };
  }
}

export class PresetWriter extends DecksWriter implements Writer<PresetChoice> {
  send(changes: PresetChoice[]): Promise<unknown>[] {
    return changes.map(async ({ decks, before: cloneFrom, after }) => {
      const configId =
        typeof after === 'number'
          ? after
          : await this.anki.call('cloneDeckConfigId', { name: after.copyNamed, cloneFrom });
      return this.settings.setPreset(decks, configId);
    });
  }

  async readBack(
    changes: PresetChoice[],
    replies: Promise<unknown>,
  ): Promise<(Seen<PresetChoice> | undefined)[]> {
    await replies;
    return Promise.all(
      changes.map(async ({ decks, before, after }) => {
        const ids = await Promise.all(
          decks.map(async (name) => (await this.decks.config({ name })).id),
        );
        const presetId = typeof after === 'number' ? after : (ids[0] ?? before);
        return presetId !== before && ids.every((id) => id === presetId) ? { presetId } : undefined;
      }),
    );
  }

  settle(change: PresetChoice, { presetId }: Seen<PresetChoice>): PresetChoice {
    return { ...change, after: presetId };
  }
}

export class OptionsWriter extends DecksWriter implements Writer<OptionsChange> {
  send(changes: OptionsChange[]): Promise<unknown>[] {
    return changes.map(({ deck: name, after }) => this.settings.setOptions({ name }, after));
  }

  async readBack(
    changes: OptionsChange[],
    replies: Promise<unknown>,
  ): Promise<(Seen<OptionsChange> | undefined)[]> {
    await replies;
    return Promise.all(
      changes.map(async ({ deck: name, after }) => {
        const { options, preset } = await this.settings.options({ name });
        return Object.keys(differing(after, options)).length === 0
          ? { presetId: preset.id, presetDigest: digestOf(preset) }
          : undefined;
      }),
    );
  }

  settle(change: OptionsChange, seen: Seen<OptionsChange>): OptionsChange {
    return { ...change, ...seen };
  }
}
