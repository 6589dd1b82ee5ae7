import { Injectable } from '@nestjs/common';
import { Abilities } from '@/anki/ports/abilities';
import { CardPort } from '@/anki/ports/cards';
import { type Deck, deckKey, DeckTree, DEFAULT_DECK_ID, isWithin } from '@/anki/ports/deck-tree';
import { DeckPort } from '@/anki/ports/decks';
import { NotePort } from '@/anki/ports/notes';
import type { Change, ChangeOf } from '@/changes/change';
import { requireConfirmation } from '@/changes/confirmation';
import { WriteRunner } from '@/changes/write-runner';
import { Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { sum } from '@/core/lists';
import { counted } from '@/core/numbers';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { Selector } from '@/features/selection/selector';
import { inDecks } from '@/text/search';
import type { DeckRemoval } from './deck-removal.change';
import { NeededDecks } from './needed-decks';

export const renameDeckInput = {
  deck: param.name,
  newName: param.name.describe('The whole path, like Parent::Child'),
  dryRun: param.flag,
};
export const renameDeckOutput = { deckName: out.text };

export const deleteDeckInput = {
  deck: param.name,
  moveCardsTo: param.name.optional(),
  confirmDeletion: param.confirmDeletion,
  dryRun: param.flag,
};
export const deleteDeckOutput = {
  cardsDeleted: out.number.optional(),
  cardsMoved: out.number.optional(),
};

@Injectable()
export class DeckEditing {
  constructor(
    private readonly abilities: Abilities,
    private readonly decks: DeckPort,
    private readonly selector: Selector,
    private readonly cards: CardPort,
    private readonly notes: NotePort,
    private readonly runner: WriteRunner,
  ) {}

  async rename(
    request: InputOf<typeof renameDeckInput>,
  ): Promise<OutputOf<typeof renameDeckOutput>> {
    const { deckName } = await this.runner.runOrThrow(async () => {
      await this.abilities.require('rename a deck');
      const tree = await this.decks.tree();
      const { id, name } = tree.get(request.deck);
      if (deckKey(request.newName).startsWith(`${deckKey(name)}\x1f`))
        throw invalid('A deck cannot move into itself.');
      const others = new DeckTree(
        Object.fromEntries(
          tree.all.filter((deck) => deck.id !== id).map((deck) => [deck.name, deck.id]),
        ),
      );
      if (others.find(request.newName)) {
        throw new Failure(
          'duplicate',
          `There is a deck "${request.newName}" already.`,
          'changeDeck can move the cards there.',
        );
      }
      const needed = new NeededDecks(others);
      const deckName = needed.nameFor(request.newName, true);
      await this.decks.refuseFiltered(others, [deckName]);
      const parents = needed.changesFor([deckName]).slice(0, -1);
      const changes: Change[] =
        deckName === name
          ? []
          : [...parents, { kind: 'deckName', deckId: id, before: name, after: deckName }];
      return { summary: `Rename the deck ${name} to ${deckName}`, changes, deckName };
    }, request);
    return { deckName };
  }

  async delete(
    request: InputOf<typeof deleteDeckInput>,
  ): Promise<OutputOf<typeof deleteDeckOutput>> {
    const { changes } = await this.runner.runOrThrow(async () => {
      const tree = await this.decks.tree();
      const root = tree.get(request.deck);
      const family = await Promise.all(
        tree
          .withSubdecks(root)
          .map(async (deck) => ({ deck, filter: await this.decks.filter(deck) })),
      );
      // Deleting a filtered deck deletes no cards: they return to their home decks.
      const homes = family.filter(({ filter }) => !filter).map(({ deck }) => deck);
      const cardIds = homes.length > 0 ? await this.cardsOf(homes) : [];
      const target =
        request.moveCardsTo === undefined
          ? undefined
          : await this.targetFor(request.moveCardsTo, root, tree);
      const what = `"${root.name}"${family.length > 1 ? ` with ${counted(family.length - 1, 'subdeck')}` : ''}`;
      const loss = `This would delete ${what}, and ${target ? `move its ${counted(cardIds.length, 'card')} to "${target}"` : `${counted(cardIds.length, 'card')} with their review history`}.`;
      requireConfirmation(request, loss);
      if (root.id === DEFAULT_DECK_ID)
        currentJob().warn(`Anki keeps "${root.name}" itself, and hides it while it is empty.`);

      const changes: Change[] = [
        ...family.flatMap(({ deck, filter: before }): Change[] =>
          before ? [{ kind: 'filter', deck: deck.name, before, after: null }] : [],
        ),
        ...(target ? await this.moves(cardIds, target, tree) : await this.removals(cardIds, homes)),
        ...(await this.deckRemovals(homes.filter(({ id }) => id !== DEFAULT_DECK_ID).reverse())),
      ];
      return {
        summary: `Delete the deck ${root.name}`,
        changes,
        loss: !target && cardIds.length > 0 ? loss : undefined,
      };
    }, request);
    if (request.moveCardsTo !== undefined)
      return { cardsMoved: changes.filter(({ kind }) => kind === 'move').length };
    const removals = changes.filter(
      (change): change is ChangeOf<'noteRemoval'> =>
        change.kind === 'noteRemoval' || change.kind === 'cardRemoval',
    );
    return { cardsDeleted: sum(removals.map(({ before }) => before.cards.length)) };
  }

  private async deckRemovals(decks: Deck[]): Promise<DeckRemoval[]> {
    const snapshots = await Promise.all(decks.map((deck) => this.decks.snapshot(deck)));
    const overrides = snapshots.some(({ own }) => !own) ? await this.decks.overrides() : undefined;
    return snapshots.map((snapshot, index) => {
      const held = overrides?.get(decks[index]?.id ?? 0);
      const unsettable = held && { ...held.options, description: held.description || undefined };
      return { kind: 'deckRemoval', before: { ...snapshot, unsettable }, after: null };
    });
  }

  private async cardsOf(decks: Deck[]): Promise<number[]> {
    const query = inDecks(decks);
    // The selector enforces the size limit, but would warn if the deck is empty.
    return (await this.cards.find(query)).length > 0 ? this.selector.cardIds({ query }) : [];
  }

  private async targetFor(name: string, root: Deck, tree: DeckTree): Promise<string> {
    const target = tree.get(name).name;
    if (isWithin(target, root.name))
      throw invalid(`"${target}" would be deleted too.`, 'Name a deck outside it.');
    await this.decks.refuseFiltered(tree, [target]);
    return target;
  }

  private async moves(cardIds: number[], after: string, tree: DeckTree): Promise<Change[]> {
    return [...(await this.cards.homes(cardIds, tree))].map(([cardId, before]) => ({
      kind: 'move',
      cardId,
      before,
      after,
    }));
  }

  /** A note with cards in other decks stays, with those cards. */
  private async removals(cardIds: number[], decks: Deck[]): Promise<ChangeOf<'noteRemoval'>[]> {
    const deletedIds = new Set(cardIds);
    const held = await this.notes.snapshots(
      deletedIds.size > 0 ? await this.notes.find(inDecks(decks)) : [],
    );
    const removals = [...held].map(([noteId, note]): ChangeOf<'noteRemoval'> => {
      const cards = note.cards.filter(({ cardId }) => deletedIds.has(cardId));
      const kind = cards.length === note.cards.length ? 'noteRemoval' : 'cardRemoval';
      return { kind, noteId, before: { ...note, cards }, after: null };
    });
    return removals.sort((a, b) => a.kind.localeCompare(b.kind));
  }
}
