import { clip } from '@/text/clip';
import { unique } from '@/core/lists';

export const MAX_RESULT_CHARACTERS = 25_000;

/** Leaves room for the hint and the marker that say what was left out. */
const BUDGET = MAX_RESULT_CHARACTERS - 500;
const NEXT_OFFSET_SIZE = 30;
const SHORTEST_CLIP = 200;
const SHORTEST_LIST = 100;

type Result = Record<string, unknown>;

const sizeOf = (value: unknown): number => JSON.stringify(value).length;

/** Where the caller asked the lists and the texts to begin, if the tool takes that. */
interface Start {
  offset?: number;
  from?: number;
}

export function fits(result: object): boolean {
  return sizeOf(result) + NEXT_OFFSET_SIZE <= MAX_RESULT_CHARACTERS;
}

/** The first of these ever shorter results that fits with room to spare, or else the last. */
export function firstThatFits<T extends object>(candidates: Iterable<T>): T {
  let result: T | undefined;
  for (result of candidates) if (sizeOf(result) <= BUDGET) break;
  return result as T;
}

/** Makes a result fit. If anything is left out, `hasMore` is true and `nextOffset` says where to go on. */
export function bounded(whole: Result, lists: readonly string[], start: Start = {}): Result {
  const result = fits(whole) ? whole : cut(whole, lists, start);
  // The lists of a page describe the same items, so the shortest gives the number of complete items.
  const lengths = lists.flatMap((name) => (result[name] ? Object.keys(result[name]).length : []));
  if (!result.hasMore || start.offset === undefined || lengths.length === 0) return result;
  return { ...result, nextOffset: start.offset + Math.min(...lengths) };
}

/** First `lists` lose items from their ends, then long lists within them, then the longest texts are cut. */
function cut(whole: Result, lists: readonly string[], { offset, from }: Start): Result {
  const result = structuredClone(whole);
  const hints = typeof result.hint === 'string' ? [result.hint] : [];
  for (const name of lists) {
    const kept = shorten(result, name);
    if (kept === undefined) continue;
    hints.push(`Only the first ${kept} of ${name} fit in one result.`);
    if (offset !== undefined) hints.push('For the rest, call again with offset set to nextOffset.');
    if ('returned' in result) result.returned = kept;
  }
  hints.push(...shortenInnerLists(result));
  if (clipTexts(result, from ?? 0) && from !== undefined) {
    hints.push(
      'To read on in a text that was cut, ask for it alone, with from set to that character.',
    );
  }
  hints.push(...halveUntilItFits(result));
  return { ...result, hasMore: true, hint: unique(hints).join(' ') || undefined };
}

/** For results that cutting texts cannot make fit, such as a note with thousands of tags. */
function shortenInnerLists(result: Result): string[] {
  const long = slotsIn(result, isLongList).sort((a, b) => sizeOf(b.value) - sizeOf(a.value));
  return long.flatMap(({ holder, key, value }) => {
    const excess = sizeOf(result) - BUDGET;
    if (excess <= 0) return [];
    const kept = Math.max(Math.floor(value.length * (0.9 - excess / sizeOf(value))), SHORTEST_LIST);
    holder[key] = value.slice(0, kept);
    return `Only ${kept} of ${value.length} ${key} are shown.`;
  });
}

/** The last resort, for a result of no known shape: its largest list or map is halved until it fits. */
function halveUntilItFits(result: Result): string[] {
  if (sizeOf(result) <= BUDGET) return [];
  while (sizeOf(result) > BUDGET) halveLargest(result);
  return ['Only a part of the result fits, so lists and maps in it have lost their ends.'];
}

function halveLargest(holder: Result): void {
  const [key, value] = Object.entries(holder)
    .filter(([, member]) => member !== undefined)
    .reduce((most, entry) => (sizeOf(entry[1]) > sizeOf(most[1]) ? entry : most));
  const members = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const half = members.slice(0, members.length / 2);
  const bulk = Math.max(sizeOf(value) / 2, SHORTEST_CLIP);
  if (members.some(([, member]) => typeof member === 'object' && sizeOf(member) > bulk)) {
    halveLargest(value as Result);
  } else if (members.length === 0) {
    delete holder[key];
  } else {
    holder[key] = Array.isArray(value) ? value.slice(0, half.length) : Object.fromEntries(half);
  }
}

/** Drops items until the result fits or one is left. Gives the number kept, if any were dropped. */
function shorten(result: Result, name: string): number | undefined {
  const list = result[name];
  if (typeof list !== 'object' || list === null) return undefined;
  const items: unknown[] = Array.isArray(list) ? list : Object.entries(list);
  let excess = sizeOf(result) - BUDGET;
  let kept = items.length;
  // A map's entry is two brackets shorter than the pair that stands for it here.
  const overhead = Array.isArray(list) ? 1 : -1;
  while (excess > 0 && kept > 1) excess -= sizeOf(items[--kept]) + overhead;
  if (kept === items.length) return undefined;

  const rest = items.slice(0, kept);
  result[name] = Array.isArray(list) ? rest : Object.fromEntries(rest as [string, unknown][]);
  return kept;
}

interface Slot<T> {
  holder: Result;
  key: string;
  value: T;
}

const isLongText = (value: unknown): value is string =>
  typeof value === 'string' && value.length > SHORTEST_CLIP;
const isLongList = (value: unknown): value is unknown[] =>
  Array.isArray(value) && value.length > SHORTEST_LIST;

/** Cuts every text to one length, the greatest that fits. Says whether any was cut. */
function clipTexts(result: Result, from: number): boolean {
  if (sizeOf(result) <= BUDGET) return false;
  const slots = slotsIn(result, isLongText);
  for (let length = BUDGET; length > SHORTEST_CLIP && sizeOf(result) > BUDGET; length *= 0.9) {
    for (const { holder, key, value } of slots) {
      if (value.length > length) holder[key] = clip(value, Math.floor(length), from);
    }
  }
  return slots.some(({ holder, key, value }) => holder[key] !== value);
}

function slotsIn<T>(holder: Result, wanted: (value: unknown) => value is T): Slot<T>[] {
  return Object.entries(holder).flatMap(([key, value]) => {
    if (wanted(value)) return [{ holder, key, value }];
    return typeof value === 'object' && value !== null ? slotsIn(value as Result, wanted) : [];
  });
}
