import { LostReply } from '@/anki/errors';
import { Failure } from '@/core/failure';
import type { Change, Seen } from './change';
import type { Reply } from './writer';

export type Outcome = Seen<Change> | Failure;

/** What Anki holds decides. Its reply only explains a change that is not there. */
export function outcomeOf(reply: Reply, seen: Outcome | undefined): Outcome {
  if (reply instanceof Failure && !(reply instanceof LostReply)) return reply;
  if (seen instanceof Failure)
    return new Failure(
      'outcomeUnknown',
      seen.message,
      seen.code === 'outcomeUnknown' ? seen.hint : undefined,
    );
  if (seen !== undefined) return seen;
  if (!(reply instanceof LostReply)) {
    return new Failure('outcomeUnknown', 'Anki accepted a change, but does not hold it as sent.');
  }
  return reply.timedOut
    ? new Failure('outcomeUnknown', 'Anki did not answer in time, and may yet make the change.')
    : new Failure(reply.code, `${reply.message} The change was not made.`, 'Try again.');
}

/** Whether a failure is about reaching Anki, and not about one change. */
export function concernsAll({ code }: Failure): boolean {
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

/** The change is not made, because somebody else has changed the thing. */
export function spared(reason: string): Failure {
  return new Failure('conflict', reason, 'It stays as it is. Read it again before you change it.');
}
