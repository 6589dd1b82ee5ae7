import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { inDeckNamed } from '@/content/search';
import { counted } from '@/core/numbers';
import { DeckReader } from '../../decks/deck-reader';
import { DeckSettings, differing, sameSearch } from '../../decks/deck-settings';
import { isWithin } from '../../decks/deck-tree';
import { textOf } from '../../notes/note-reader';
import type {
  Change,
  DeckRemoval,
  DeckRenaming,
  FilterChange,
  OptionsChange,
  PresetChoice,
} from '../change';
import type { Guard, Interference } from './guard';

/** For changes that are made one or a few at a time, and overwrite no text. */
@Injectable()
abstract class DeckGuard<C extends Change> implements Guard<C> {
  readonly canPutBack = false;

  constructor(
    protected readonly decks: DeckReader,
    protected readonly settings: DeckSettings,
  ) {}

  /** The name of a deck that is no longer as the change found it. */
  protected abstract changedDeck(change: C): Promise<string | undefined>;

  async check(changes: C[]): Promise<(Interference<C> | undefined)[]> {
    const names = await Promise.all(changes.map((change) => this.changedDeck(change)));
    return names.map((name) =>
      name === undefined ? undefined : { reason: `The deck "${name}" was changed meanwhile.` },
    );
  }
}

export class DeckNameGuard extends DeckGuard<DeckRenaming> {
  protected async changedDeck({
    deckId,
    before,
    after,
  }: DeckRenaming): Promise<string | undefined> {
    const tree = await this.decks.tree();
    if (tree.find(before)?.id !== deckId) return before;
    return (tree.find(after)?.id ?? deckId) === deckId ? undefined : after;
  }
}

/** Removing what has become a normal deck would delete its cards. */
export class FilterGuard extends DeckGuard<FilterChange> {
  protected async changedDeck({ deck: name, before }: FilterChange): Promise<string | undefined> {
    const deck = (await this.decks.tree()).find(name);
    const now = deck ? await this.settings.filter(deck) : null;
    return (deck && !now) || !sameSearch(now, before) ? name : undefined;
  }
}

export class PresetGuard extends DeckGuard<PresetChoice> {
  protected async changedDeck({ decks, before }: PresetChoice): Promise<string | undefined> {
    const presets = await Promise.all(decks.map((name) => this.decks.config({ name })));
    return decks.find((_, index) => presets[index]?.id !== before);
  }
}

export class OptionsGuard extends DeckGuard<OptionsChange> {
  protected async changedDeck({ deck, before, after }: OptionsChange): Promise<string | undefined> {
    const { options } = await this.settings.options({ name: deck });
    const overwritten = Object.keys(differing(after, options));
    return overwritten.some((key) => key in differing(before, options)) ? deck : undefined;
  }
}

/** Anki deletes a deck's cards and subdecks along with it, so it must still be empty. */
@Injectable()
export class DeckRemovalGuard implements Guard<DeckRemoval> {
  readonly canPutBack = true;

  constructor(
    private readonly anki: AnkiClient,
    private readonly decks: DeckReader,
  ) {}

  async check(changes: DeckRemoval[]): Promise<(Interference<DeckRemoval> | undefined)[]> {
    const queries = changes.map(({ before }) => inDeckNamed(before.name));
    const [tree, cards, notes] = await Promise.all([
      this.decks.tree(),
      Promise.all(queries.map((query) => this.anki.call('findCards', { query }))),
      Promise.all(queries.map((query) => this.anki.call('notesInfo', { query }))),
    ]);
    const going = new Set<string>();
    const rescued = new Set<number>();
    // Subdecks come before their parents.
    return changes.map(({ before }, index) => {
      const { name } = before;
      const held = new Set(cards[index]);
      const subdecks = tree.all.filter((deck) => deck.name !== name && isWithin(deck.name, name));
      const staying = subdecks.find((deck) => !going.has(deck.name));
      if (held.size === 0 && !staying) return void going.add(name);

      const back: Change[] = [{ kind: 'deck', before: null, after: before }];
      for (const note of notes[index] ?? []) {
        if (!note?.cards.every((id) => held.has(id)) || rescued.has(note.noteId)) continue;
        rescued.add(note.noteId);
        const after = { ...textOf(note), deck: name };
        back.push({ kind: 'noteAddition', before: null, after, twins: [] });
      }
      const content = staying ? `the deck "${staying.name}"` : counted(held.size, 'card');
      return {
        reason: `The deck "${name}" is not empty: it holds ${content}.`,
        putBack: { before, changes: () => back },
      };
    });
  }
}
