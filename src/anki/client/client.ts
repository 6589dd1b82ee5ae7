import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { readOnlyRefusal } from '@/core/effect';
import { Failure } from '@/core/failure';
import { type ActionName, ACTIONS, type Call, type ParamsOf, type ResultOf } from './actions';
import { Backend } from './backend';
import { RequestQueue } from './request-queue';

/** The only way to Anki. Calls made in one turn of the event loop share a request, in order. */
@Injectable()
export class AnkiClient implements OnApplicationShutdown {
  private readonly queue: RequestQueue;

  constructor(
    private readonly backend: Backend,
    @Inject(CONFIG) private readonly config: Config,
  ) {
    this.queue = new RequestQueue(backend, config);
  }

  async call<A extends ActionName>(
    action: A,
    ...[params, limit]: ParamsOf<A> extends void ? [] : [ParamsOf<A>, Pick<Call, 'maxReplyBytes'>?]
  ): Promise<ResultOf<A>> {
    const { result, ...traits } = ACTIONS[action];
    const parsed = result.safeParse(await this.send({ action, ...traits, params, ...limit }));
    if (parsed.success) return parsed.data as ResultOf<A>;
    const [issue] = parsed.error.issues;
    throw new Failure(
      'ankiError',
      `Anki's answer to "${action}" has an unexpected shape (${issue?.path.join('.')}: ${issue?.message}).`,
      'Update AnkiConnect in Anki: Tools > Add-ons > Check for Updates.',
    );
  }

  /** Anki's answer as it came. */
  async send(call: Call): Promise<unknown> {
    const refusal = readOnlyRefusal(call.action, call.effect, this.config.readOnly);
    if (refusal) throw refusal;

    const reply = await this.queue.send(call);
    if (reply instanceof Failure) throw reply;
    return reply.result;
  }

  onApplicationShutdown(): Promise<void> {
    return this.backend.stop();
  }
}
