import { Injectable } from '@nestjs/common';
import type { CardUpdate } from '@/anki/actions/cards';
import { AnkiClient } from '@/anki/client';
import { CardQueue } from '@/anki/replies';
import { CardReader } from '../../cards/card-reader';
import { CardRecords } from '../../cards/card-records';
import type { BurialChange, CardMove, FlagChange, SuspensionChange } from '../change';
import { spared } from '../outcome';
import { cardsOf, sendInGroups, type Writer } from '../writer';
import { CardUpdateWriter } from './card-update-writer';

type CardChange = SuspensionChange | BurialChange | FlagChange | CardMove;

/** For a change to one value of a card. Cards that get the same value share a call. */
@Injectable()
abstract class CardWriter<C extends CardChange> {
  readonly pace = { first: 500, label: 'Changing cards' };

  constructor(
    protected readonly anki: AnkiClient,
    protected readonly cards: CardReader,
    protected readonly records: CardRecords,
  ) {}

  protected abstract set(cards: number[], value: C['after']): Promise<unknown>;
  protected abstract read(cards: number[]): Promise<(cardId: number) => C['after'] | undefined>;

  send(changes: C[]): Promise<unknown>[] {
    return sendInGroups(
      changes,
      ({ after }) => after,
      (group, { after }) => this.set(cardsOf(group), after),
    );
  }

  async readBack(changes: C[]): Promise<(true | undefined)[]> {
    const valueOf = await this.read(cardsOf(changes));
    return changes.map(({ cardId, after }) => valueOf(cardId) === after || undefined);
  }

  protected async matching(cards: number[], query: string): Promise<(cardId: number) => boolean> {
    const found = await this.cards.among(cards, query);
    return (cardId) => found.has(cardId);
  }
}

export class SuspensionWriter
  extends CardWriter<SuspensionChange>
  implements Writer<SuspensionChange>
{
  override send(changes: SuspensionChange[]): Promise<unknown>[] {
    const calls = super.send(changes);
    return changes.map(({ cardId, after, buriedQueue: queue }, index) =>
      Promise.all([calls[index], !after && queue && this.records.set(cardId, { queue })]),
    );
  }

  protected set(cards: number[], suspended: boolean): Promise<unknown> {
    return this.anki.call(suspended ? 'suspend' : 'unsuspend', { cards });
  }

  protected read(cards: number[]): Promise<(cardId: number) => boolean> {
    return this.matching(cards, 'is:suspended');
  }
}

/** AnkiConnect has no action for it. Anki's own sets the same queue, and unsuspending finds the old one. */
export class BurialWriter extends CardWriter<BurialChange> implements Writer<BurialChange> {
  override send(changes: BurialChange[]): Promise<unknown>[] {
    return sendInGroups(
      changes,
      ({ after, buriedQueue }) => after && buriedQueue,
      (group, { after, buriedQueue }) => this.set(cardsOf(group), after, buriedQueue),
    );
  }

  protected set(
    cards: number[],
    bury: boolean,
    queue: number = CardQueue.buriedByUser,
  ): Promise<unknown> {
    return Promise.all(
      bury
        ? cards.map((card) => this.records.set(card, { queue }))
        : [this.anki.call('suspend', { cards }), this.anki.call('unsuspend', { cards })],
    );
  }

  protected read(cards: number[]): Promise<(cardId: number) => boolean> {
    return this.matching(cards, 'is:buried');
  }
}

export class EngineBurialWriter extends BurialWriter {
  override send(changes: BurialChange[]): Promise<unknown>[] {
    const calls = super.send(changes);
    return changes.map(async ({ cardId }, index) => {
      const left = (await calls[index]) as unknown[] | null;
      if (left?.includes(cardId)) throw spared(`Card ${cardId} was suspended meanwhile.`);
    });
  }

  protected override set(cardIds: number[], bury: boolean, queue?: number): Promise<unknown> {
    if (bury && queue === CardQueue.buriedAsSibling) return super.set(cardIds, bury, queue);
    return this.anki.call('engine.buryCards', { cardIds, bury });
  }
}

export class FlagWriter extends CardWriter<FlagChange> implements Writer<FlagChange> {
  protected set(cards: number[], flags: number): Promise<unknown> {
    return Promise.all(cards.map((card) => this.records.set(card, { flags })));
  }

  protected read(cards: number[]): Promise<(cardId: number) => number> {
    return this.cards.flags(cards);
  }
}

export class EngineFlagWriter extends CardUpdateWriter<FlagChange> {
  protected updateFor({ cardId, before, after }: FlagChange): CardUpdate {
    return { cardId, expected: { flags: before }, values: { flags: after } };
  }
}

export class MoveWriter extends CardWriter<CardMove> implements Writer<CardMove> {
  protected set(cards: number[], deck: string): Promise<unknown> {
    return this.anki.call('changeDeck', { cards, deck });
  }

  protected async read(cards: number[]): Promise<(cardId: number) => string | undefined> {
    const decks = await this.cards.deckNames(cards);
    return (cardId) => decks.get(cardId);
  }
}
