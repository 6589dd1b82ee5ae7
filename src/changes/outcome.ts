import { LostReply } from '@/anki/client/errors';
import { Failure } from '@/core/failure';
import type { Change, ReadBack } from './change';

export type Outcome = ReadBack<Change> | Failure;

/** What Anki holds decides. Its reply only explains a change that is not there. */
export function outcomeOf(reply: unknown, held: Outcome | undefined): Outcome {
  if (reply instanceof Failure && !(reply instanceof LostReply)) return reply;
  if (held instanceof Failure)
    return new Failure(
      'outcomeUnknown',
      held.message,
      held.code === 'outcomeUnknown' ? held.hint : undefined,
    );
  if (held !== undefined) return held;
  if (!(reply instanceof LostReply))
    return new Failure('outcomeUnknown', 'Anki accepted a change, but does not hold it as sent.');
  return reply.timedOut
    ? new Failure('outcomeUnknown', 'Anki did not answer in time, and may yet make the change.')
    : new Failure(reply.code, `${reply.message} The change was not made.`, 'Try again.');
}

/** Whether a failure is about reaching Anki, and not about one change. */
export function stopsWholePlan({ code }: Failure): boolean {
  return ['ankiUnreachable', 'ankiBusy', 'unauthorized', 'readOnly', 'unsupported'].includes(code);
}

export function isUnknown(outcome: Outcome | undefined): boolean {
  return outcome instanceof Failure && outcome.code === 'outcomeUnknown';
}

/** `cause` is absent if the caller cancelled. */
export function notSent(cause?: Failure): Failure {
  return new Failure(
    cause?.code ?? 'ankiError',
    `It was not sent. ${cause?.message ?? 'The call was cancelled.'}`,
    cause?.hint,
  );
}
