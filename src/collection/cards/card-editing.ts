import { Injectable } from '@nestjs/common';
import { ACTIVE } from '@/content/search';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { NeededDecks } from '../decks/deck-plans';
import { DeckReader } from '../decks/deck-reader';
import { type CardSelection, Selector } from '../selector';
import type { BurialChange, CardMove, FlagChange, SuspensionChange } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { CardReader } from './card-reader';
import { CardRecords } from './card-records';
import { FLAGS } from './card-state';

interface Suspension {
  cardsRequested: number;
  cardsChanged: number;
  unchanged: number;
}

@Injectable()
export class CardEditing {
  constructor(
    private readonly selector: Selector,
    private readonly cards: CardReader,
    private readonly records: CardRecords,
    private readonly decks: DeckReader,
    private readonly road: WriteRoad,
  ) {}

  async setSuspended(selection: CardSelection, after: boolean): Promise<Suspension> {
    const { changes, requested } = await this.road.runWhole(async () => {
      const ids = await this.selector.cardIds(selection);
      const [suspended, buried] = await Promise.all([
        this.cards.among(ids, 'is:suspended'),
        this.records.burials(after ? ids : []),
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

  async setBuried(request: CardSelection & { bury: boolean }): Promise<{ cardsChanged: number }> {
    const { bury: after } = request;
    const { changes } = await this.road.runWhole(async () => {
      const ids = await this.selector.cardIds(request);
      const [changing, suspended, buried] = await Promise.all([
        this.cards.among(ids, after ? ACTIVE : 'is:buried'),
        this.cards.among(after ? ids : [], 'is:suspended'),
        this.records.burials(after ? [] : ids),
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

  async flag(
    request: CardSelection & { flag: (typeof FLAGS)[number] },
  ): Promise<{ cardsChanged: number }> {
    const after = FLAGS.indexOf(request.flag);
    const { changes } = await this.road.runWhole(async () => {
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

  async move(
    request: CardSelection & { deck: string; createDeck?: boolean },
  ): Promise<{ cardsAffected: number; targetDeck: string }> {
    const { changes, targetDeck } = await this.road.runWhole(async () => {
      const [ids, tree] = await Promise.all([this.selector.cardIds(request), this.decks.tree()]);
      const needed = new NeededDecks(tree);
      const targetDeck = needed.nameFor(request.deck, request.createDeck ?? false);
      const [homes, borrowed] = await Promise.all([
        this.records.homes(ids, tree),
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
