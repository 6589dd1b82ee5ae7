import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { inDecks } from '@/content/search';
import { groupBy } from '@/core/lists';
import { CardReader } from '../../cards/card-reader';
import { DeckReader } from '../../decks/deck-reader';
import { DeckSettings, differing, digestOf, sameSearch } from '../../decks/deck-settings';
import { type Deck, isWithin, lineageOf } from '../../decks/deck-tree';
import type {
  DeckChange,
  DeckRemoval,
  DeckRenaming,
  FilterChange,
  OptionsChange,
  PresetChoice,
} from '../../write/change';
import type { Undo } from '../undo';

const CHANGED = 'It was changed since.';
const COPY_EDITED = 'Its copied preset was changed since, and stays in use.';

@Injectable()
export class DeckReversals {
  constructor(
    private readonly decks: DeckReader,
    private readonly settings: DeckSettings,
    private readonly cards: CardReader,
    private readonly capabilities: Capabilities,
  ) {}

  /** Not even `force` deletes cards that the change did not bring. */
  async creations(changes: DeckChange[], undo: Undo): Promise<void> {
    const decks = changes.flatMap((change) => undo.createdDeck(change) ?? []);
    const contents = await Promise.all(
      decks.map((deck) =>
        Promise.all([this.cards.find(inDecks([deck])), this.settings.snapshot(deck)]),
      ),
    );
    const leaves = (name: string): boolean =>
      [...undo.leaving.decks].some((gone) => isWithin(name, gone));
    for (const [cardIds, before] of contents) {
      const { name } = before;
      const subdecks = undo.tree.family(name).slice(1);
      if (
        cardIds.some((id) => !undo.leaving.cards.has(id)) ||
        subdecks.some((deck) => !leaves(deck.name))
      ) {
        undo.leave({ name }, 'The deck is not empty.');
        continue;
      }
      undo.changes.push({ kind: 'deckRemoval', before, after: null });
      undo.leaving.decks.add(name);
    }
  }

  removals(changes: DeckRemoval[], undo: Undo): void {
    for (const { before } of changes) {
      const { name, ...settings } = before;
      undo.needDeck(name, settings);
    }
  }

  async names(changes: DeckRenaming[], undo: Undo): Promise<void> {
    await this.capabilities.require('decks.update', 'rename a deck');
    for (const { deckId, before, after } of changes) {
      const deck = undo.tree.all.find(({ id }) => id === deckId) ?? this.deckNamed(after, undo);
      if (!deck || deck.name === before) continue;
      if ((undo.tree.find(before) ?? deck) !== deck) {
        undo.leave({ name: before }, 'Another deck has that name now.');
      } else if (
        undo.overcomes({ name: deck.name }, deck.name !== after && 'It was renamed since.')
      ) {
        const parent = lineageOf(before).at(-2);
        const name = parent ? undo.needDeck(parent) + before.slice(parent.length) : before;
        undo.changes.push({ kind: 'deckName', deckId: deck.id, before: deck.name, after: name });
        undo.leaving.decks.add(deck.name);
      }
    }
  }

  async filters(changes: FilterChange[], undo: Undo): Promise<void> {
    const canBuild = await this.capabilities.has('engine.setFilteredDeck');
    for (const { before, after, ...change } of changes) {
      const name = undo.deckName(change.deck);
      const deck = undo.tree.find(name);
      const now = deck ? await this.settings.filter(deck) : null;
      const back = before && { ...before, cardIds: before.cardIds?.map((id) => undo.cardId(id)) };
      if (deck && !now) undo.leave({ name }, 'A normal deck has that name now.');
      else if (isDeepStrictEqual(now, back)) continue;
      else if (back && !canBuild) undo.leave({ name }, 'AnkiConnect cannot make a filtered deck.');
      else if (undo.overcomes({ name }, !sameSearch(now, after) && CHANGED)) {
        const parent = lineageOf(name).at(-2);
        if (back && parent) undo.needDeck(parent);
        if (!back) undo.leaving.decks.add(name);
        undo.changes.push({ kind: 'filter', deck: name, before: now, after: back });
      }
    }
  }

  async presets(changes: PresetChoice[], undo: Undo): Promise<void> {
    for (const { before, after, ...change } of changes) {
      const decks = change.decks.flatMap((name) => this.deckNamed(name, undo) ?? []);
      const using = await Promise.all(
        decks.map(async (deck) => ({ name: deck.name, preset: await this.decks.config(deck) })),
      );
      const moved = using.filter(({ name, preset }) => {
        if (undo.sparedPresets.has(preset.id)) return false;
        const isOurs =
          typeof after === 'number' ? preset.id === after : preset.name === after.copyNamed;
        return (
          preset.id !== before && undo.overcomes({ name }, !isOurs && 'It has another preset now.')
        );
      });
      for (const [presetId, group] of groupBy(moved, ({ preset }) => preset.id)) {
        undo.changes.push({
          kind: 'preset',
          decks: group.map(({ name }) => name),
          before: presetId,
          after: before,
        });
      }
    }
  }

  async options(changes: OptionsChange[], undo: Undo): Promise<void> {
    for (const { scope, before, after, presetId, ...change } of changes) {
      // A copy goes with its preset's reversal, which names the deck if it is gone.
      const deck =
        scope === 'copy'
          ? undo.tree.find(undo.deckName(change.deck))
          : this.deckNamed(change.deck, undo);
      if (!deck) continue;
      const { name } = deck;
      const { options: now, preset } = await this.settings.options(deck);
      if (scope === 'copy') {
        const isEdited = preset.id === presetId && digestOf(preset) !== change.presetDigest;
        const isGivenUp = undo.overcomes({ name }, isEdited && COPY_EDITED);
        if (isGivenUp) {
          if (preset.id === presetId)
            undo.differences.add(
              `The preset "${preset.name}" stays, unused, since removing one forces a full sync.`,
            );
          continue;
        }
        undo.sparedPresets.add(preset.id);
      }
      if (scope === 'preset' && preset.id !== (presetId ?? preset.id)) {
        undo.leave({ name }, 'It has another preset now.');
        continue;
      }
      const back = differing(before, now);
      const isChanged = Object.keys(back).some((key) => key in differing(after, now));
      if (Object.keys(back).length > 0 && undo.overcomes({ name }, isChanged && CHANGED)) {
        await this.settings.requireSettable(back);
        undo.changes.push({
          kind: 'options',
          deck: name,
          scope: scope === 'copy' ? 'preset' : scope,
          before: differing(now, back),
          after: back,
        });
      }
    }
  }

  private deckNamed(former: string, undo: Undo): Deck | undefined {
    const deck = undo.tree.find(undo.deckName(former));
    if (!deck) undo.leave({ name: former }, 'The deck is gone.');
    return deck;
  }
}
