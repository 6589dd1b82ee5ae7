import { z } from 'zod';
import { ids } from '@/anki/client/actions/action';
import type { NoteType } from '@/anki/client/actions/replies';
import { cardIdsOf, noteIdsOf } from '@/anki/ports/batch';
import type { NoteTypePort } from '@/anki/ports/note-types';
import { type Renumbering, sameFields, textOf } from '@/anki/ports/notes';
import type { Ports } from '@/anki/ports/port';
import type { CardSnapshot, NoteSnapshot, NoteText } from '@/anki/ports/snapshots';
import { noteDeleted } from '@/changes/change';
import { type Dependencies, onNote, thing } from '@/changes/dependencies';
import type { Undo } from '@/changes/undo';
import { sum, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { endOldBurials, reportLostMemory, STUDIED_SINCE } from '@/features/cards/card-changes';
import { sameTags } from '@/text/tags';
import { currentFields } from './renamed-fields';

// What the kinds of change to a note have in common.

/** For the schema of a change that can make Anki add cards. */
export const MAY_ADD_CARDS = {
  /** The highest card id before it. Absent if it can add none, and `null` for a damaged note with no card. */
  newestCard: z.number().nullish(),
  /** Known afterwards. */
  addedCards: ids.optional(),
};

/** For the schema of a change that is one step of a merge. */
export const MAY_NEED_A_NOTE = {
  /** It is left out if an earlier change to this other note failed. */
  needsNote: z.number().optional(),
};

export function onNotes(
  change: { noteId: number; needsNote?: number },
  needs: string[] = [],
): Dependencies {
  return onNote(change, change.needsNote ? [thing.note(change.needsNote), ...needs] : needs);
}

export const TYPE_GONE = 'Its note type is gone.';
export const NOTE_GONE_OR_RETYPED = 'The note is gone, or has another type.';

/**
 * The check of a change that holds a snapshot of its note. For each note that was edited or studied since,
 * it gives the reason, and the snapshot as it would be now. All its reads start at once.
 */
export async function changedSinceSnapshot(
  changes: { noteId: number; before: NoteSnapshot }[],
  { anki, cards }: Ports,
  { comparesText = true } = {},
): Promise<({ reason: string; now?: NoteSnapshot } | undefined)[]> {
  const [notes, logOf] = await Promise.all([
    anki.call('notesInfo', { notes: noteIdsOf(changes) }),
    cards.reviews(changes.flatMap(({ before }) => cardIdsOf(before.cards))),
  ]);
  return changes.map(({ noteId, before }, index) => {
    const note = notes[index];
    if (!note) return noteDeleted(noteId);
    const text = textOf(note);
    const isStudied = before.cards.some(
      ({ cardId, reviews }) => logOf(cardId).length > reviews.length,
    );
    const isEdited =
      comparesText && !(sameFields(text.fields, before.fields) && sameTags(text.tags, before.tags));
    if (!isStudied && !isEdited) return undefined;
    const withReviews = before.cards.map((card) => ({ ...card, reviews: logOf(card.cardId) }));
    return {
      reason: `Note ${noteId} was ${isStudied ? 'studied' : 'edited'} meanwhile.`,
      now: { ...before, ...text, mod: note.mod, cards: withReviews },
    };
  });
}

/** For an undo: each note type by the name that the entry has for it. */
export async function currentTypes(
  undo: Undo,
  noteTypes: NoteTypePort,
): Promise<(former: string) => NoteType | undefined> {
  const types = await noteTypes.named(Object.keys(undo.names.noteTypes));
  const byName = new Map(types.map((type) => [type.name, type]));
  return (former) => byName.get(undo.noteTypeName(former));
}

export function isSameNote(now: NoteText, then: NoteText, undo: Undo): boolean {
  return sameFields(now.fields, currentFields(then, undo)) && sameTags(now.tags, then.tags);
}

/** Why an undo should not overwrite this note, if it should not. */
export function conflictOverNote(
  { cards }: NoteSnapshot,
  isEdited: boolean,
  undo: Undo,
): string | false {
  if (isEdited) return 'It was edited since.';
  return cards.some(({ reviews }) => undo.wasStudiedSince(reviews)) && STUDIED_SINCE;
}

/** Undoes the cards that a change made Anki add, given by the ids that they had then. */
export function removeAddedCards(added: number[], undo: Undo, ports: Ports): Promise<void> {
  return removeCards(
    added.map((id) => undo.cardId(id)),
    undo,
    ports,
  );
}

/** The same by today's ids. A note keeps its last card, or it would go too. */
export async function removeCards(ids: number[], undo: Undo, ports: Ports): Promise<void> {
  const records = await ports.cards.records(ids);
  const held = await ports.notes.snapshots(unique(noteIdsOf([...records.values()])));
  for (const [noteId, now] of held) {
    const staying = now.cards.filter(({ cardId }) => !undo.leaving.cards.has(cardId));
    const cards = staying.filter(
      ({ cardId, reviews }) =>
        records.has(cardId) &&
        undo.proceedOrSkip({ cardId }, undo.wasStudiedSince(reviews) && STUDIED_SINCE),
    );
    if (cards.length === 0 || cards.length === staying.length) continue;
    undo.changes.push({ kind: 'cardRemoval', noteId, before: { ...now, cards }, after: null });
    for (const { cardId } of cards) undo.leaving.cards.add(cardId);
  }
}

/** For cards that an undo brings back: ends old burials, and says what will differ. */
export async function prepareReturningCards(
  cards: CardSnapshot[],
  undo: Undo,
  ports: Ports,
  renumbering?: Renumbering,
): Promise<void> {
  if (cards.length === 0) return;
  const { cardIds, cause } = renumbering ?? (await ports.notes.renumbered(cardIdsOf(cards)));
  const getsNewId = new Set(cardIds);
  const renumbered = cards.filter(({ cardId }) => getsNewId.has(cardId));
  undo.differs(
    renumbered.length,
    (count) =>
      `New ids, since ${cause}: ${counted(count, 'card')}, and any restored notes of theirs.`,
  );
  undo.differs(
    sum(renumbered.map(({ reviews }) => reviews.length)),
    (count) =>
      `Anki's log also keeps the old rows of ${counted(count, 'review')}. Its statistics count those again for the whole collection, but not for a deck.`,
  );
  const schedules = cards.map(({ schedule }) => schedule);
  await Promise.all([
    endOldBurials(schedules, undo, ports.study),
    reportLostMemory(schedules, undo, ports.decks),
  ]);
}
