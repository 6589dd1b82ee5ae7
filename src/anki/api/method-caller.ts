import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Effect } from '@/core/effect';
import { Failure, messageOf } from '@/core/failure';
import { currentJob } from '@/core/job';
import { AnkiClient } from '../client/client';
import { failureFromV1, LostReply, v1Error } from '../client/errors';
import type { Method } from './description';

const POLL_MS = { first: 20, most: 1000 };

const handle = z.looseObject({ operationId: z.string() });
const operation = handle.extend({
  state: z.string(),
  progress: z
    .object({ completed: z.number(), total: z.number().nullable(), message: z.string() })
    .nullish(),
  result: z.unknown().optional(),
  error: v1Error.optional(),
});
type Operation = z.output<typeof operation>;

/** Read-only mode leaves nothing but reads of the raw API, not even studying. */
export function effectOf({ effect }: Method): Effect {
  return effect === 'read' ? 'read' : 'write';
}

/** Calls methods that only Anki's description tells us of. */
@Injectable()
export class MethodCaller {
  constructor(private readonly anki: AnkiClient) {}

  async send(method: Method, params: object): Promise<unknown> {
    const effect = effectOf(method);
    try {
      return await this.anki.send({ action: method.name, effect, params });
    } catch (error) {
      if (effect === 'read' || !(error instanceof LostReply)) throw error;
      throw new Failure(
        'outcomeUnknown',
        `${error.message} It may have done ${method.name}, which was not sent again.`,
        'Look at the collection before you repeat the call.',
      );
    }
  }

  /** Starts an operation, and follows it to its result. If time runs out, its record is `pending`. */
  async complete(
    method: Method,
    params: object,
    seconds: number,
  ): Promise<{ result?: unknown; pending?: object }> {
    const deadline = Date.now() + seconds * 1000;
    const job = currentJob();
    const started = handle.parse(await this.send(method, params));
    const { operationId } = started;
    let record: Operation | undefined;
    for (let pause = POLL_MS.first; ; pause = Math.min(pause * 1.5, POLL_MS.most)) {
      record = (await this.look(method, operationId)) ?? record;
      if (record?.state === 'succeeded') return { result: record.result };
      if (record?.error) throw failureFromV1(method.name, record.error);
      if (Date.now() >= deadline) return { pending: record ?? started };
      if (job.signal?.aborted) {
        // Some work cannot be stopped, and nobody is left to hear of that.
        await this.anki
          .send({ action: 'operations.cancel', effect: 'write', params: { operationId } })
          .catch(() => undefined);
        job.signal.throwIfAborted();
      }
      if (record) report(method, record);
      await sleep(Math.min(pause, deadline - Date.now()));
    }
  }

  /** Gives nothing while Anki is too busy with the work to answer. */
  private async look({ name }: Method, operationId: string): Promise<Operation | undefined> {
    try {
      return operation.parse(
        await this.anki.send({ action: 'operations.get', effect: 'read', params: { operationId } }),
      );
    } catch (error) {
      if (error instanceof Failure && error.code === 'ankiBusy') return undefined;
      throw new Failure(
        'outcomeUnknown',
        `Anki began ${name}, but cannot say how it ended. ${messageOf(error)}`,
        `Ask operations_get for ${operationId}, or look at the collection, before you repeat the call.`,
      );
    }
  }
}

function report({ name }: Method, { state, progress }: Operation): void {
  const step = progress?.total ? ` (${progress.completed} of ${progress.total})` : '';
  const doing =
    state === 'waitingForUser' ? 'waiting for the user in Anki' : (progress?.message ?? state);
  currentJob().progress(`${name}: ${doing}${step}`);
}
