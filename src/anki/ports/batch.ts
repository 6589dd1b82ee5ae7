import { Failure, failureAsValue } from '@/core/failure';
import { groupBy } from '@/core/lists';

/** For each item of a write, Anki's answer or why it failed. A rejection fails them all. */
export type Replies<Result = unknown> = Promise<(Result | Failure)[]>;

/** One call for each item. They start at once, and so share a request. */
export function callForEach<Item, Result>(
  items: readonly Item[],
  call: (item: Item) => Promise<Result>,
): Replies<Result> {
  return Promise.all(items.map((item) => call(item).catch(failureAsValue)));
}

/** One call for all items that have the same key. */
export function callInGroups<Item, Result>(
  items: readonly Item[],
  keyOf: (item: Item) => unknown,
  call: (group: Item[], first: Item) => Promise<Result>,
): Replies<Result> {
  const calls = new Map<Item, Promise<Result>>();
  for (const group of groupBy(items, keyOf).values()) {
    const reply = call(group, group[0] as Item);
    for (const item of group) calls.set(item, reply);
  }
  return callForEach(items, (item) => calls.get(item) as Promise<Result>);
}

/** For `.catch()` on the later calls of a write: a failure there leaves it half made. */
export function asHalfMade(error: unknown): never {
  throw new Failure('outcomeUnknown', failureAsValue(error).message);
}

/** The write is not made, because somebody else has changed the thing. */
export function writeConflict(reason: string): Failure {
  return new Failure('conflict', reason, 'It stays as it is. Read it again before you change it.');
}

export function cardIdsOf(items: readonly { cardId: number }[]): number[] {
  return items.map(({ cardId }) => cardId);
}

export function noteIdsOf(items: readonly { noteId: number }[]): number[] {
  return items.map(({ noteId }) => noteId);
}
