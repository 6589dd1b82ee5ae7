import { Injectable } from '@nestjs/common';
import type { CardUpdate } from '@/anki/actions/cards';
import { AnkiClient } from '@/anki/client';
import { LostReply } from '@/anki/errors';
import type { FlagChange, ScheduleChange } from '../change';
import { spared } from '../outcome';
import type { Reply } from '../writer';

/** The engine sets many cards in one step, each only if it still holds what the plan read. */
@Injectable()
export abstract class CardUpdateWriter<C extends FlagChange | ScheduleChange> {
  readonly pace = { first: 2000, label: 'Changing cards' };
  readonly isConditional = true;

  constructor(private readonly anki: AnkiClient) {}

  protected abstract updateFor(change: C): CardUpdate;

  send(changes: C[]): Promise<unknown>[] {
    const updates = changes.map((change) => this.updateFor(change));
    const call = this.anki.call('engine.updateCards', { updates });
    return changes.map(async ({ cardId }, index) => {
      if (!(await call)[index]) throw spared(`Card ${cardId} was changed meanwhile.`);
    });
  }

  /** The engine's word counts. Without it, an update that sets nothing asks whether the values are there. */
  async readBack(changes: C[], pending: Promise<Reply[]>): Promise<(true | undefined)[]> {
    if (!(await pending).some((reply) => reply instanceof LostReply))
      return changes.map(() => true);
    const updates = changes.map((change) => {
      const { cardId, expected } = this.updateFor({ ...change, before: change.after });
      return { cardId, expected, values: {} };
    });
    return (await this.anki.call('engine.updateCards', { updates })).map(
      (holds) => holds || undefined,
    );
  }
}
