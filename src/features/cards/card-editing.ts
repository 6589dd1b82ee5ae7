import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { FLAGS } from '@/anki/ports/card-state';
import { CardPort } from '@/anki/ports/cards';
import { DeckPort } from '@/anki/ports/decks';
import { WriteRunner } from '@/changes/write-runner';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { NeededDecks } from '@/features/decks/needed-decks';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { type CardSelection, Selector } from '@/features/selection/selector';
import { ACTIVE } from '@/text/search';
import type { FlagChange } from './flag.change';
import type { CardMove } from './move.change';
import type { BurialChange, SuspensionChange } from './set-aside.change';

export const suspensionCounts = { cardsRequested: out.number, cardsChanged: out.number };
type Suspension = OutputOf<typeof suspensionCounts> & { unchanged: number };

export const buryCardsInput = { ...param.cardSelection, bury: z.boolean().default(true) };
export const flagCardsInput = { flag: z.enum(FLAGS), ...param.cardSelection };
export const cardsChangedOutput = { cardsChanged: out.number };
type CardsChanged = OutputOf<typeof cardsChangedOutput>;

export const changeDeckInput = {
  deck: param.name,
  ...param.cardSelection,
  createDeck: param.flag.describe('Needed for a new deck'),
};
export const changeDeckOutput = { cardsAffected: out.number, targetDeck: out.text };

@Injectable()
export class CardEditing {
  constructor(
    private readonly selector: Selector,
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
    private readonly runner: WriteRunner,
  ) {}

  async setSuspended(selection: CardSelection, after: boolean): Promise<Suspension> {
    const { changes, requested } = await this.runner.runOrThrow(async () => {
      const ids = await this.selector.cardIds(selection);
      const [suspended, buried] = await Promise.all([
        this.cards.among(ids, 'is:suspended'),
        this.cards.burials(after ? ids : []),
      ]);
      const changes = ids
        .filter((id) => suspended.has(id) !== after)
        .map((cardId): SuspensionChange => ({
          kind: 'suspension',
          cardId,
          before: !after,
          after,
          buriedQueue: buried.get(cardId),
        }));
      const summary = `${after ? 'Suspend' : 'Unsuspend'} ${counted(changes.length, 'card')}`;
      return { summary, changes, requested: ids.length };
    }, selection);
    return {
      cardsRequested: requested,
      cardsChanged: changes.length,
      unchanged: requested - changes.length,
    };
  }

  async setBuried(request: InputOf<typeof buryCardsInput>): Promise<CardsChanged> {
    const { bury: after } = request;
    const { changes } = await this.runner.runOrThrow(async () => {
      const ids = await this.selector.cardIds(request);
      const [changing, suspended, buried] = await Promise.all([
        this.cards.among(ids, after ? ACTIVE : 'is:buried'),
        this.cards.among(after ? ids : [], 'is:suspended'),
        this.cards.burials(after ? [] : ids),
      ]);
      if (suspended.size > 0)
        currentJob().warn(`Left suspended: ${counted(suspended.size, 'card')}.`);
      const changes = [...changing].map((cardId): BurialChange => ({
        kind: 'burial',
        cardId,
        before: !after,
        after,
        buriedQueue: buried.get(cardId),
      }));
      return {
        summary: `${after ? 'Bury' : 'Unbury'} ${counted(changes.length, 'card')}`,
        changes,
      };
    }, request);
    return { cardsChanged: changes.length };
  }

  async flag(request: InputOf<typeof flagCardsInput>): Promise<CardsChanged> {
    const after = FLAGS.indexOf(request.flag);
    const { changes } = await this.runner.runOrThrow(async () => {
      const ids = await this.selector.cardIds(request);
      const flagOf = await this.cards.flags(ids);
      const changes = ids
        .filter((cardId) => flagOf(cardId) !== after)
        .map((cardId): FlagChange => ({ kind: 'flag', cardId, before: flagOf(cardId), after }));
      return {
        summary: `Set the flag of ${counted(changes.length, 'card')} to ${request.flag}`,
        changes,
      };
    }, request);
    return { cardsChanged: changes.length };
  }

  async move(request: InputOf<typeof changeDeckInput>): Promise<OutputOf<typeof changeDeckOutput>> {
    const { changes, targetDeck } = await this.runner.runOrThrow(async () => {
      const [ids, tree] = await Promise.all([this.selector.cardIds(request), this.decks.tree()]);
      const needed = new NeededDecks(tree);
      const targetDeck = needed.nameFor(request.deck, request.createDeck ?? false);
      const [homes, borrowed] = await Promise.all([
        this.cards.homes(ids, tree),
        this.cards.among(ids, 'deck:filtered'),
        this.decks.refuseFiltered(tree, [targetDeck]),
      ]);
      const moves = [...homes]
        .filter(([cardId, home]) => home !== targetDeck || borrowed.has(cardId))
        .map(([cardId, before]): CardMove => ({
          kind: 'move',
          cardId,
          before,
          after: targetDeck,
          borrowed: borrowed.has(cardId) || undefined,
        }));
      return {
        summary: `Move ${counted(moves.length, 'card')} to ${targetDeck}`,
        changes: [...needed.changesFor(moves.length > 0 ? [targetDeck] : []), ...moves],
        targetDeck,
      };
    }, request);
    return { cardsAffected: changes.filter(({ kind }) => kind === 'move').length, targetDeck };
  }
}
