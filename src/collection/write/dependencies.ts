import { mediaNamedIn } from '@/content/fields';
import { Failure } from '@/core/failure';
import { lineageOf } from '../decks/deck-tree';
import type { Change } from './change';
import { concernsAll } from './outcome';

const EVERYTHING = 'everything';
const ALL_NOTES = 'all notes';

/** The failed changes of a plan. Each stops the later changes that build on it, and no others. */
export class Obstacles {
  private readonly failures = new Map<string, Failure>();

  add(change: Change, failure: Failure): void {
    if (failure.code === 'outcomeUnknown') {
      // The changes that it stops are certainly not made.
      this.failures.set(EVERYTHING, new Failure('ankiError', failure.message));
      return;
    }
    for (const key of concernsAll(failure) ? [EVERYTHING] : providedBy(change)) {
      this.failures.set(key, failure);
    }
  }

  /** Why this change cannot be made, if one that it needs has failed. */
  of(change: Change): Failure | undefined {
    if (this.failures.size === 0) return undefined;
    return [EVERYTHING, ...neededBy(change)].map((key) => this.failures.get(key)).find(Boolean);
  }
}

function providedBy(change: Change): string[] {
  if (change.kind === 'media') return [`file ${change.name}`];
  if (change.kind === 'deck') return [`deck ${change.after.name}`];
  if (change.kind === 'noteAddition') return [];
  if ('cardId' in change) return [`card ${change.cardId}`];
  return 'noteId' in change ? [`note ${change.noteId}`, ALL_NOTES] : [EVERYTHING];
}

function neededBy(change: Change): string[] {
  const decks = (...names: string[]): string[] =>
    names.flatMap(lineageOf).map((name) => `deck ${name}`);
  const files = (fields: Record<string, string>): string[] =>
    Object.values(fields)
      .flatMap(mediaNamedIn)
      .map((name) => `file ${name}`);

  switch (change.kind) {
    case 'noteAddition':
      return [...decks(change.after.deck), ...files(change.after.fields)];
    case 'fields':
      return [`note ${change.noteId}`, ...files(change.after)];
    case 'restoration':
      return [`note ${change.noteId}`, ...decks(...change.after.cards.map(({ deck }) => deck))];
    case 'move':
      return [`card ${change.cardId}`, ...decks(change.after)];
    case 'deck':
      return decks(change.after.name);
    case 'deckName':
      return decks(change.after);
    case 'filter':
      return decks(change.deck);
    case 'media':
      // A note that stays as it is may still use a file that was to go.
      return change.after ? [] : [ALL_NOTES];
    default:
      if ('cardId' in change) return [`card ${change.cardId}`];
      return 'noteId' in change ? [`note ${change.noteId}`] : [];
  }
}
