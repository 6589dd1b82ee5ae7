import { z } from 'zod';
import { ids } from '@/anki/client/actions/action';
import { newIds, type NewIds } from '@/anki/client/actions/notes';
import { LostReply } from '@/anki/client/errors';
import { cardIdsOf } from '@/anki/ports/batch';
import { sameFields } from '@/anki/ports/notes';
import { sameSchedule } from '@/anki/ports/schedules';
import { type CardSnapshot, noteSnapshot, type NoteSnapshot } from '@/anki/ports/snapshots';
import type { ChangeKind } from '@/changes/change';
import { thing } from '@/changes/dependencies';
import type { Undo } from '@/changes/undo';
import { Failure } from '@/core/failure';
import { removeAddedNotes } from './note-addition.change';
import { MAY_NEED_A_NOTE, onNotes, removeCards } from './note-changes';
import { currentCards } from './renamed-fields';

/** A deleted note, or some of its cards, comes back. */
const schema = z.object({
  kind: z.literal('restoration'),
  noteId: z.number(),
  before: z.null(),
  after: noteSnapshot,
  /** As for an addition. Absent if the note is there, and only cards come back. */
  twins: ids.optional(),
  newIds: newIds.optional(),
  /** The same call deleted the note by mistake, just as somebody changed it. An undo leaves this alone. */
  isPutBack: z.literal(true).optional(),
  /** The cards came back with their template, and an undo takes them away with it. */
  withTemplate: z.literal(true).optional(),
  ...MAY_NEED_A_NOTE,
});

export type Restoration = z.output<typeof schema>;

export const restorationChange: ChangeKind<Restoration, NewIds> = {
  schema,
  label: 'Restoring notes',
  chunkSize: () => ({ stepwise: 200, atomic: 1000 }),
  forcesFullSync: false,
  savesTypingFirst: true,
  dependencies: (change) =>
    onNotes(change, thing.decks(...change.after.cards.map(({ deck }) => deck))),
  journalFacts: ({ noteId, newIds = {} }) => ({ newIds, restoredNote: noteId }),
  check: null,
  apply: (changes, { notes }) =>
    notes.restore(
      changes.map(({ noteId, after, twins }) => ({ noteId, snapshot: after, cardsOnly: !twins })),
    ),

  async readBack(changes, { notes }, sent) {
    const replies = await sent.replies;
    const lost = replies.find((reply) => reply instanceof LostReply);
    if (lost) throw lost;
    const newIds = replies.map((reply) =>
      reply instanceof Failure ? undefined : (reply as NewIds),
    );
    const noteIds = changes.map(({ noteId }, index) => newIds[index]?.notes[0]?.[1] ?? noteId);
    const held = await notes.snapshots(noteIds, { whole: false });
    return changes.map((change, index) =>
      isRestored(held.get(noteIds[index] ?? 0), change) ? newIds[index] : undefined,
    );
  },

  complete: (change, newIds) => ({ ...change, newIds }),

  async undo(changes, undo, ports) {
    const whole = changes.flatMap(({ noteId, after, twins, newIds }) =>
      twins ? { noteId: newIds && noteId, after, twins } : [],
    );
    await removeAddedNotes(whole, undo, ports);
    const partial = changes.filter(({ twins, withTemplate }) => !twins && !withTemplate);
    const held = await ports.notes.snapshots(
      partial.map(({ noteId }) => undo.noteId(noteId)),
      { whole: false },
    );
    const cards = partial.flatMap((change) =>
      (held.get(undo.noteId(change.noteId))?.cards ?? []).filter((card) =>
        isBrought(card, change, undo),
      ),
    );
    await removeCards(cardIdsOf(cards), undo, ports);
  },
};

/** A merge's card is known by its id, since an earlier undo may have put the replaced one back in its position. */
function isBrought(
  { cardId, ord }: CardSnapshot,
  { after, newIds, needsNote }: Restoration,
  undo: Undo,
): boolean {
  if (!needsNote || !newIds) return currentCards(after, undo).some((card) => card.ord === ord);
  const renumbered = new Map(newIds.cards);
  return cardIdsOf(after.cards).some(
    (id) => cardId === (renumbered.get(id) ?? id) || cardId === undo.cardId(id),
  );
}

function isRestored(now: NoteSnapshot | undefined, { after, twins }: Restoration): boolean {
  const holds = ({ ord, deck, flags, schedule, reviews }: CardSnapshot): boolean => {
    const card = now?.cards.find((other) => other.ord === ord);
    if (card?.deck !== deck || card.flags !== flags) return false;
    return sameSchedule(card.schedule, schedule) && card.reviews.length >= reviews.length;
  };
  return !!now && (!twins || sameFields(now.fields, after.fields)) && after.cards.every(holds);
}
