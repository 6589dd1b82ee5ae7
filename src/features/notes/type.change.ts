import { z } from 'zod';
import { ids } from '@/anki/client/actions/action';
import { newIds, type NewIds } from '@/anki/client/actions/notes';
import type { NoteType } from '@/anki/client/actions/replies';
import { asHalfMade, callInGroups, cardIdsOf, noteIdsOf } from '@/anki/ports/batch';
import { sameFields } from '@/anki/ports/notes';
import type { Ports } from '@/anki/ports/port';
import { cardSnapshot, type CardSnapshot, noteSnapshot } from '@/anki/ports/snapshots';
import type { ChangeKind } from '@/changes/change';
import { onNote } from '@/changes/dependencies';
import type { Undo } from '@/changes/undo';
import { Failure } from '@/core/failure';
import { endOldBurials } from '@/features/cards/card-changes';
import { ensureDeck } from '@/features/decks/deck-changes';
import {
  changedSinceSnapshot,
  conflictOverNote,
  currentTypes,
  NOTE_GONE_OR_RETYPED,
  prepareReturningCards,
  TYPE_GONE,
} from './note-changes';
import {
  currentFields,
  currentSnapshot,
  proceedIfCardsFit,
  proceedIfTextFits,
} from './renamed-fields';

/** A note gets another note type. */
const schema = z.object({
  kind: z.literal('typeChange'),
  noteId: z.number(),
  before: noteSnapshot,
  /** With `cards`, the note ends with just those. */
  after: noteSnapshot
    .pick({ noteType: true, fields: true })
    .extend({ cards: z.array(cardSnapshot).optional() }),
  /** The old position for each new one, or -1. */
  sources: z.object({ fields: ids, templates: ids }),
  newIds: newIds.optional(),
});

export type TypeChange = z.output<typeof schema>;

export const typeChange: ChangeKind<TypeChange, NewIds> = {
  schema,
  label: 'Changing note types',
  chunkSize: 200,
  forcesFullSync: true,
  savesTypingFirst: true,
  dependencies: onNote,
  journalFacts: ({ newIds = {} }) => ({ newIds }),
  check: { canPutBack: false, run: changedSinceSnapshot },

  async apply(changes, ports) {
    const replies = await callInGroups(
      changes,
      ({ before, after, sources }) => JSON.stringify([before.noteType, after.noteType, sources]),
      async (group, { before, after, sources }) => {
        await ports.notes.changeType({
          noteIds: noteIdsOf(group),
          source: before.noteType,
          target: after.noteType,
          ...sources,
        });
        return after.cards ? restoreTextAndCards(group, ports).catch(asHalfMade) : undefined;
      },
    );
    return changes.map((change, index) => {
      const reply = replies[index];
      return reply instanceof Failure ? reply : (reply?.get(change) ?? { notes: [], cards: [] });
    });
  },

  async readBack(changes, { notes }, sent) {
    const replies = await sent.replies;
    const held = await notes.read(noteIdsOf(changes));
    return changes.map(({ noteId, after }, index) => {
      const reply = replies[index];
      if (held.get(noteId)?.modelName !== after.noteType) return undefined;
      if (after.cards && reply instanceof Failure) throw reply;
      return reply instanceof Failure ? { notes: [], cards: [] } : (reply as NewIds);
    });
  },

  complete: (change, newIds) => ({ ...change, newIds }),

  async undo(changes, undo, ports) {
    await ports.abilities.require("change a note's type");
    const [held, typeNamed] = await Promise.all([
      ports.notes.snapshots(changes.map(({ noteId }) => undo.noteId(noteId))),
      currentTypes(undo, ports.noteTypes),
    ]);
    const back: TypeChange[] = [];
    const [staying, returning]: [CardSnapshot[], CardSnapshot[]] = [[], []];
    for (const change of changes) {
      const noteId = undo.noteId(change.noteId);
      const [now, type] = [held.get(noteId), typeNamed(change.before.noteType)];
      if (now?.noteType !== undo.noteTypeName(change.after.noteType) || !type) {
        if (!type || now?.noteType !== type.name)
          undo.skip({ noteId }, type ? NOTE_GONE_OR_RETYPED : TYPE_GONE);
        continue;
      }
      const isEdited = !sameFields(now.fields, currentFields(change.after, undo));
      if (!undo.proceedOrSkip({ noteId }, conflictOverNote(now, isEdited, undo))) continue;
      if (!proceedIfTextFits(noteId, change.before, type, undo)) continue;
      if (!proceedIfCardsFit(noteId, change.before, type, undo)) continue;
      const { noteType, fields, cards } = currentSnapshot(change.before, type, undo);
      for (const card of cards) {
        card.deck = ensureDeck(undo, card.deck);
        (cardIdsOf(now.cards).includes(card.cardId) ? staying : returning).push(card);
      }
      const sources = {
        fields: type.fields.map((_, index) => change.sources.fields.indexOf(index)),
        templates: templatesBack(change, type, undo),
      };
      back.push({
        kind: 'typeChange',
        noteId,
        before: now,
        after: { noteType, fields, cards },
        sources,
      });
    }
    for (const change of back) undo.changes.push(change);
    await endOldBurials(
      staying.map(({ schedule }) => schedule),
      undo,
      ports.study,
    );
    await prepareReturningCards(returning, undo, ports);
  },
};

/** For each template of the former type, today's position of the one that its cards went to, or -1. */
function templatesBack(
  { before, after, sources }: TypeChange,
  type: NoteType,
  undo: Undo,
): number[] {
  if (sources.templates.length === 0) return [];
  const targets = new Map(
    sources.templates.flatMap((source, target) =>
      source < 0 ? [] : [[undo.ord(before.noteType, source), undo.ord(after.noteType, target)]],
    ),
  );
  return type.templates.map((_, ord) => targets.get(ord) ?? -1);
}

/** Going back also returns the text and cards that the first change dropped, and drops those it added. */
async function restoreTextAndCards(
  changes: TypeChange[],
  { cards, notes, noteTypes }: Ports,
): Promise<Map<TypeChange, NewIds | Failure | undefined>> {
  const type = await noteTypes.get(changes[0]?.after.noteType ?? '');
  const edits = changes.flatMap(({ noteId, before, after, sources }) => {
    // Anki has carried the other fields over, with any edit that somebody has just made.
    const carried = Object.values(before.fields);
    const lacking = type.fields.filter(
      (name, at) => after.fields[name] !== (carried[sources.fields[at] ?? -1] ?? ''),
    );
    return lacking.length > 0
      ? {
          noteId,
          after: Object.fromEntries(lacking.map((name) => [name, after.fields[name] ?? ''])),
        }
      : [];
  });
  const edited = edits.length > 0 ? await notes.updateFields(edits) : [];
  const editReplies = new Map(edits.map(({ noteId }, index) => [noteId, edited[index]]));
  const replies = await notes.restore(
    changes.map(({ noteId, before, after }) => ({
      noteId,
      snapshot: { ...before, cards: after.cards ?? [] },
      cardsOnly: true,
    })),
  );
  const held = await notes.snapshots(noteIdsOf(changes));
  const extra = changes.flatMap(({ noteId, after }) => {
    const now = held.get(noteId)?.cards ?? [];
    const others = now.filter((card) => !after.cards?.some(({ ord }) => ord === card.ord));
    return others.length < now.length ? others : [];
  });
  if (extra.length > 0) await cards.remove(extra);
  return new Map(
    changes.map((change, index) => {
      const failure = [editReplies.get(change.noteId), replies[index]].find(
        (reply) => reply instanceof Failure,
      );
      return [change, failure ? new Failure('outcomeUnknown', failure.message) : replies[index]];
    }),
  );
}
