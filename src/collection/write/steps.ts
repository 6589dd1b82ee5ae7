import { chunksOf } from '@/anki/chunks';
import { LostReply } from '@/anki/errors';
import { Failure, failureAsValue } from '@/core/failure';
import { currentJob, uncancellable } from '@/core/job';
import type { Change, Seen } from './change';
import type { Reply, Writer } from './writer';

export type Outcome = Seen<Change> | Failure;

/** Sends a run of changes of one kind, and gives what became of each. */
export async function applyStep(
  writer: Writer<Change>,
  changes: Change[],
  readAlong: () => void,
): Promise<Outcome[]> {
  const { sent, replies: pending } = await send(writer, changes);
  const look = (): Promise<(Outcome | undefined)[] | Failure> =>
    uncancellable(() => {
      readAlong();
      return writer.readBack(sent, pending).catch(failureAsValue);
    });

  let seen = await look();
  const replies = await pending;
  const overtaken = (reply: Reply, index: number): boolean =>
    !(reply instanceof Failure) && Array.isArray(seen) && seen[index] === undefined;
  // A write that Anki had us repeat lands after the first look.
  if (replies.some(overtaken)) seen = await look();
  const cause = replies.findLast((reply) => reply instanceof Failure);
  return changes.map((_, index) => {
    const reply = replies[index];
    return reply ? judge(reply, Array.isArray(seen) ? seen[index] : seen) : notSent(cause);
  });
}

/** Sends chunk after chunk, until cancelled or cut off. It does not wait for the last. */
async function send(
  writer: Writer<Change>,
  changes: Change[],
): Promise<{ sent: Change[]; replies: Promise<Reply[]> }> {
  const replies: Promise<Reply>[] = [];
  const { signal } = currentJob();
  for (const chunk of chunksOf(changes, writer.pace)) {
    // A change that takes several calls must not stop between them.
    const calls = uncancellable(() => writer.send(chunk));
    const answers = calls.map((call) => call.then((result) => ({ result }), failureAsValue));
    for (const answer of answers) replies.push(answer);
    if (replies.length === changes.length) break;
    const cutOff = (await Promise.all(answers)).some((a) => a instanceof Failure && concernsAll(a));
    if (cutOff || signal?.aborted) break;
  }
  return { sent: changes.slice(0, replies.length), replies: Promise.all(replies) };
}

/** What Anki holds decides. Its reply only explains a change that is not there. */
function judge(reply: Reply, seen: Outcome | undefined): Outcome {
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

function notSent(cause?: Failure): Failure {
  return new Failure(
    cause?.code ?? 'ankiError',
    `It was not sent. ${cause?.message ?? 'The call was cancelled.'}`,
  );
}
