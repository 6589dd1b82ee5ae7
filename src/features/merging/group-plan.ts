import { type CardSnapshot, reviewsOf } from '@/anki/ports/snapshots';
import type { Change } from '@/changes/change';
import { groupBy, sum } from '@/core/lists';
import { planEdit, planTags } from '@/features/notes/edit-plans';
import type { MayEmptyCards } from '@/features/notes/empty-cards';
import type { Removal } from '@/features/notes/removal.change';
import type { Restoration } from '@/features/notes/restoration.change';
import type { TypedDraft } from '@/features/notes/samples';
import { cardsOfNote } from '@/text/card-preview';
import { missingTags } from '@/text/tags';
import { type MovedCard, planCards } from './card-plan';
import { type Member, progressOf } from './member';
import { type LostText, lostTexts, mergedFields } from './merged-text';

/** The order of a merge's changes. A note is deleted only once the kept one has its text and tags. */
export const STEPS: Change['kind'][] = [
  'fields',
  'tags',
  'flag',
  'noteRemoval',
  'cardRemoval',
  'restoration',
];

export interface GroupPlan {
  kept: Member;
  /** The kept note as it will be. */
  merged: TypedDraft;
  changes: Change[];
  textLost: LostText[];
  unmatched: CardSnapshot[];
}

export interface GroupOutcome {
  removed: number[];
  cardsRemoved: number;
  reviewsLost: number;
  cardsMoved?: number;
  cardsAdded?: number;
}

/** `given` are the fields that the caller has written for the kept note. */
export function planGroup(
  kept: Member,
  others: Member[],
  given: ReadonlyMap<string, string>,
  guard: MayEmptyCards,
): GroupPlan {
  const { noteId, note, type, snapshot } = kept;
  const fields = mergedFields(kept, others, given);
  const newTags = others.reduce<string[]>(
    (tags, other) => [...tags, ...missingTags(tags, other.note.tags)],
    [],
  );
  const tagging = planTags(note, newTags);
  const merged = { type, fields, tags: tagging[0]?.after ?? note.tags };
  const { moved, flags, unmatched } = planCards(kept, merged, others);
  const mergedInto = { noteId, fields: Object.fromEntries(fields) };
  const removals = others.map((other): Removal => ({
    kind: 'noteRemoval',
    noteId: other.noteId,
    before: other.snapshot,
    after: null,
    mergedInto,
    needsNote: noteId,
  }));
  return {
    kept,
    merged,
    changes: [
      ...planEdit(note, type, fields, snapshot.cards.some(progressOf) ? guard : undefined),
      ...tagging,
      ...flags,
      ...removals,
      ...[...groupBy(moved, ({ from }) => from)].flatMap(([from, cards]) =>
        planTakeover(kept, from, cards),
      ),
    ],
    textLost: lostTexts([kept, ...others], fields, given),
    unmatched,
  };
}

/** The cards of a note that has just been deleted come back under the kept note, in its deck. */
function planTakeover(
  { noteId, snapshot }: Member,
  needsNote: number,
  moved: MovedCard[],
): (Removal | Restoration)[] {
  const replaced = moved.flatMap(({ replaces }) => replaces ?? []);
  const cards = moved.map(({ card, ord, replaces }) => ({
    ...card,
    ord,
    deck: (replaces ?? snapshot.cards[0] ?? card).deck,
  }));
  const removal: Removal = {
    kind: 'cardRemoval',
    noteId,
    before: { ...snapshot, cards: replaced },
    after: null,
    needsNote,
  };
  const restoration: Restoration = {
    kind: 'restoration',
    noteId,
    before: null,
    after: { ...snapshot, cards },
    needsNote,
  };
  return replaced.length > 0 ? [removal, restoration] : [restoration];
}

export function movedCardsOf(changes: Change[]): CardSnapshot[] {
  return changes.flatMap((change) => (change.kind === 'restoration' ? change.after.cards : []));
}

/** What those of a group's changes that were made amount to. */
export function outcomeOf({ kept, merged }: GroupPlan, made: Change[]): GroupOutcome {
  const gone = made.flatMap((change) =>
    change.kind === 'noteRemoval' || change.kind === 'cardRemoval' ? change : [],
  );
  const moved = movedCardsOf(made);
  const deleted = gone.map(({ before }) => before.cards);
  const held = [...kept.snapshot.cards, ...moved].map(({ ord }) => ord);
  const isEdited = made.some(({ kind }) => kind === 'fields');
  const added = isEdited ? cardsOfNote(merged, kept.type).filter((ord) => !held.includes(ord)) : [];
  return {
    removed: gone.flatMap(({ kind, noteId }) => (kind === 'noteRemoval' ? noteId : [])),
    cardsRemoved: deleted.flat().length - moved.length,
    reviewsLost: sum(deleted.map(reviewsOf)) - reviewsOf(moved),
    cardsMoved: moved.length || undefined,
    cardsAdded: added.length || undefined,
  };
}
