import { z } from 'zod';
import { cardIdsOf, noteIdsOf } from '@/anki/ports/batch';
import type { MediaPort } from '@/anki/ports/media';
import { holdsFields } from '@/anki/ports/notes';
import type { Ports } from '@/anki/ports/port';
import { sameSchedule } from '@/anki/ports/schedules';
import {
  type CardSnapshot,
  fieldTextsByName,
  noteSnapshot,
  type NoteSnapshot,
  type NoteText,
} from '@/anki/ports/snapshots';
import type { ChangeKind } from '@/changes/change';
import type { Undo } from '@/changes/undo';
import { currentJob } from '@/core/job';
import { listSome, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { reportLeftFilter, STUDIED_SINCE } from '@/features/cards/card-changes';
import { ensureDeck } from '@/features/decks/deck-changes';
import { mediaNamesIn } from '@/text/fields';
import { decodeFileName } from '@/text/media-names';
import { foldCase } from '@/text/names';
import {
  changedSinceSnapshot,
  currentTypes,
  isSameNote,
  MAY_NEED_A_NOTE,
  onNotes,
  NOTE_GONE_OR_RETYPED,
  prepareReturningCards,
  TYPE_GONE,
} from './note-changes';
import {
  currentCards,
  currentSnapshot,
  proceedIfCardsFit,
  proceedIfTextFits,
} from './renamed-fields';
import type { Restoration } from './restoration.change';

/** `cardRemoval` takes the snapshot's cards, and leaves the note its others. */
const schema = z.object({
  kind: z.enum(['noteRemoval', 'cardRemoval']),
  noteId: z.number(),
  before: noteSnapshot,
  after: z.null(),
  /** The note that takes its place. It goes only while that one has this text. */
  mergedInto: z.object({ noteId: z.number(), fields: fieldTextsByName }).optional(),
  ...MAY_NEED_A_NOTE,
});

export type Removal = z.output<typeof schema>;

const BACK_AGAIN =
  'It is there again, with other text or progress. To get it as it was deleted, delete it first.';
const GUID_TAKEN =
  'It is there again, under this id. To get it as it was deleted, delete it first. force adds it as a second note.';

export const noteRemovalChange: ChangeKind<Removal> = {
  schema,
  label: 'Deleting notes',
  chunkSize: 500,
  forcesFullSync: false,
  savesTypingFirst: true,
  dependencies: (change) => onNotes(change),
  journalFacts: null,

  check: {
    canPutBack: true,
    async run(changes, ports) {
      const isWhole = changes[0]?.kind === 'noteRemoval';
      const keptIds = changes.flatMap(({ mergedInto }) => mergedInto?.noteId ?? []);
      const [found, kept] = await Promise.all([
        changedSinceSnapshot(changes, ports, { comparesText: isWhole }),
        keptIds.length > 0 ? ports.anki.call('notesInfo', { notes: keptIds }) : [],
      ]);
      const keptById = new Map(kept.map((note) => [note?.noteId, note]));
      return changes.map(({ noteId, before, mergedInto }, index) => {
        let changed = found[index];
        if (mergedInto && !holdsFields(keptById.get(mergedInto.noteId), mergedInto.fields)) {
          const reason = `Note ${noteId} stays, since note ${mergedInto.noteId} was changed meanwhile.`;
          changed ??= { reason, now: before };
        }
        const { reason = '', now } = changed ?? {};
        if (!now) return changed;
        const back: Restoration = {
          kind: 'restoration',
          noteId,
          before: null,
          after: now,
          twins: isWhole ? [] : undefined,
        };
        return { reason, putBack: { before: now, changes: () => [back] } };
      });
    },
  },

  apply: (changes, { anki }) =>
    anki.call('deleteNotes', { notes: noteIdsOf(changes) }).then(() => changes),

  async readBack(changes, { notes }) {
    const left = await notes.existing(noteIdsOf(changes));
    return changes.map(({ noteId }) => !left.has(noteId) || undefined);
  },

  undo: restore,
};

export const cardRemovalChange: ChangeKind<Removal> = {
  ...noteRemovalChange,
  label: 'Deleting cards',
  apply: (changes, { cards }) =>
    cards.remove(changes.flatMap(({ before }) => before.cards)).then(() => changes),

  async readBack(changes, { cards }) {
    const left = await cards.among(cardsIn(changes));
    return changes.map(
      ({ before }) => !before.cards.some(({ cardId }) => left.has(cardId)) || undefined,
    );
  },
};

function cardsIn(changes: Removal[]): number[] {
  return changes.flatMap(({ before }) => cardIdsOf(before.cards));
}

async function restore(recorded: Removal[], undo: Undo, ports: Ports): Promise<void> {
  const { notes } = ports;
  const [held, typeNamed, missingFiles] = await Promise.all([
    notes.snapshots(recorded.map(({ noteId }) => undo.noteId(noteId))),
    currentTypes(undo, ports.noteTypes),
    missingFilesOf(recorded, undo, ports.media),
  ]);
  // In their first order, so that the new ids sort as the old ones did.
  const removals = recorded.toReversed().map(({ before, ...change }) => {
    const [noteId, type] = [undo.noteId(change.noteId), typeNamed(before.noteType)];
    return { ...change, formerId: change.noteId, noteId, before, type, now: held.get(noteId) };
  });
  const gone = removals.flatMap(({ noteId, before, type, now }) =>
    type && !now ? { noteId, type, ...currentSnapshot(before, type, undo) } : [],
  );
  const [byGuid, lookalikes, renumbering] = await Promise.all([
    notes.findByGuid(gone.flatMap(({ guid }) => guid ?? [])),
    notes.findDuplicates(gone),
    notes.renumbered(cardsIn(recorded).map((id) => undo.cardId(id))),
  ]);
  const twinsOf = new Map(gone.map(({ noteId }, index) => [noteId, lookalikes[index]]));

  const restorations: Restoration[] = [];
  for (const { kind, formerId, noteId, before, type, now } of removals) {
    if (kind === 'noteRemoval' && now) {
      // A package, or Anki's own undo, can bring a note back too.
      const isAsDeleted =
        isSameNote(now, before, undo) && hasSameProgress(now, currentCards(before, undo));
      if (!undo.restoredLater.has(formerId) && !isAsDeleted) undo.skip({ noteId }, BACK_AGAIN);
      continue;
    }
    if (!type || (kind === 'cardRemoval' && now?.noteType !== type.name)) {
      undo.skip({ noteId }, type ? NOTE_GONE_OR_RETYPED : TYPE_GONE);
      continue;
    }
    if (!proceedIfCardsFit(noteId, before, type, undo)) continue;
    const after = currentSnapshot(before, type, undo);
    if (now) {
      // Anki makes a missing card anew whenever its note is edited.
      const cards = after.cards.filter(({ cardId, ord }) => {
        const successor = now.cards.find((card) => card.ord === ord);
        const conflict = undo.wasStudiedSince(successor?.reviews) && STUDIED_SINCE;
        return successor?.cardId !== cardId && undo.proceedOrSkip({ cardId }, conflict);
      });
      if (cards.length > 0)
        restorations.push({ kind: 'restoration', noteId, before: null, after: { ...now, cards } });
    } else if (proceedIfTextFits(noteId, before, type, undo)) {
      // An import can bring a note back under another id.
      const holder = byGuid?.get(before.guid ?? '');
      if (!undo.proceedOrSkip({ noteId: holder }, holder !== undefined && GUID_TAKEN)) continue;
      if (holder !== undefined) after.guid = undefined;
      restorations.push({
        kind: 'restoration',
        noteId,
        before: null,
        after,
        twins: twinsOf.get(noteId),
      });
    }
  }

  const cards = restorations.flatMap(({ after }) => after.cards);
  for (const card of cards) card.deck = ensureDeck(undo, card.deck);
  for (const restoration of restorations) undo.changes.push(restoration);
  await prepareReturningCards(cards, undo, ports, renumbering);
  undo.differs(
    restorations.filter(({ twins, after }) => twins && !after.guid).length,
    (count) =>
      `New guids, so a shared deck's updates will not find them: ${counted(count, 'note')}.`,
  );
  reportLeftFilter(
    recorded.flatMap(({ before }) => before.cards),
    undo,
  );
  const missing = filesNamedIn(restorations.map(({ after }) => after)).filter((name) =>
    missingFiles.has(name),
  );
  if (missing.length > 0)
    currentJob().warn(`Files that these notes use are missing: ${listSome(missing)}.`);
}

/** A file that no note used may have been cleared away meanwhile. */
async function missingFilesOf(
  removals: Removal[],
  undo: Undo,
  media: MediaPort,
): Promise<Set<string>> {
  const named = filesNamedIn(removals.map(({ before }) => before));
  if (named.length === 0) return new Set();
  const returning = undo.changes.flatMap((change) => (change.kind === 'media' ? change.name : []));
  const there = new Set([...(await media.names()), ...returning].map(foldCase));
  return new Set(named.filter((name) => !there.has(foldCase(name))));
}

function filesNamedIn(notes: NoteText[]): string[] {
  const sources = notes.flatMap(({ fields }) => Object.values(fields)).flatMap(mediaNamesIn);
  return unique(sources.filter((source) => !/[:/]/.test(source)).map(decodeFileName));
}

function hasSameProgress(now: NoteSnapshot, then: CardSnapshot[]): boolean {
  return then.every(({ ord, schedule }) =>
    sameSchedule(now.cards.find((card) => card.ord === ord)?.schedule, schedule),
  );
}
