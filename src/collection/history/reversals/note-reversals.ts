import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import type { NoteType } from '@/anki/replies';
import { sameTags } from '@/content/tags';
import { unique } from '@/core/lists';
import { CardRecords } from '../../cards/card-records';
import { sameSchedule } from '../../cards/schedules';
import { NoteTypeReader } from '../../note-types/note-type-reader';
import { NoteReader, sameFields, textOf } from '../../notes/note-reader';
import { Snapshots } from '../../notes/snapshots';
import { Twins } from '../../notes/twins';
import { NoteGuids } from '../../transfer/note-guids';
import type {
  Change,
  NoteAddition,
  NoteSnapshot,
  NoteText,
  PackageImport,
  Removal,
  Restoration,
  Schedule,
  TypeChange,
} from '../../write/change';
import type { Undo } from '../undo';
import { followed, followedFields, textFits } from './followed';

/** The way back for notes and cards that came or went. */
@Injectable()
export class NoteReversals {
  constructor(
    private readonly notes: NoteReader,
    private readonly records: CardRecords,
    private readonly snapshots: Snapshots,
    private readonly twins: Twins,
    private readonly types: NoteTypeReader,
    private readonly guids: NoteGuids,
    private readonly capabilities: Capabilities,
  ) {}

  async additions(changes: (NoteAddition | Restoration)[], undo: Undo): Promise<void> {
    const idOf = await this.identify(changes, undo);
    const held = await this.snapshots.read([...idOf.values()]);
    const cardIds: number[] = [];
    for (const change of changes) {
      const noteId = idOf.get(change) ?? 0;
      const now = held.get(noteId);
      if (!now) continue;
      if (change.kind === 'restoration' && !change.twins) {
        const ords = change.after.cards.map(({ ord }) => ord);
        for (const card of now.cards) if (ords.includes(card.ord)) cardIds.push(card.cardId);
        continue;
      }
      const isEdited = !sameNote(now, change.after, undo);
      if (!undo.overcomes({ noteId }, objectionTo(now, isEdited, undo))) continue;
      undo.changes.push({ kind: 'noteRemoval', noteId, before: now, after: null });
      undo.leaving.notes.add(noteId);
      for (const { cardId } of now.cards) undo.leaving.cards.add(cardId);
    }
    await this.removeCards(cardIds, undo);
  }

  /** For cards that a change made Anki add. A note keeps its last card, or it would go too. */
  async removeCards(added: number[], undo: Undo): Promise<void> {
    const records = await this.records.read(added.map((id) => undo.cardId(id)));
    const held = await this.snapshots.read(
      unique([...records.values()].map(({ noteId }) => noteId)),
    );
    for (const [noteId, now] of held) {
      const cards = now.cards.filter(
        ({ cardId, reviews }) =>
          records.has(cardId) &&
          undo.overcomes({ cardId }, undo.wasStudiedSince(reviews) && STUDIED),
      );
      if (cards.length === 0 || cards.length === now.cards.length) continue;
      undo.changes.push({ kind: 'cardRemoval', noteId, before: { ...now, cards }, after: null });
      for (const { cardId } of cards) undo.leaving.cards.add(cardId);
    }
  }

  async removals(changes: Removal[], undo: Undo): Promise<void> {
    const [held, typeNamed] = await Promise.all([
      this.snapshots.read(changes.map(({ noteId }) => undo.noteId(noteId))),
      this.typesFor(undo),
    ]);
    const gone = changes.filter(({ noteId }) => !held.has(undo.noteId(noteId)));
    const byGuid = await this.guids.find(gone.flatMap(({ before }) => before.guid ?? []));
    const restorations: Restoration[] = [];
    // In their first order, so that the new ids sort as the old ones did.
    for (const { kind, before, ...change } of changes.toReversed()) {
      const noteId = undo.noteId(change.noteId);
      const now = held.get(noteId);
      const type = typeNamed(before.noteType);
      if (kind === 'noteRemoval' && now) {
        // A package, or Anki's own undo, can bring a note back too.
        if (
          !undo.restored.has(change.noteId) &&
          !(sameNote(now, before, undo) && sameProgress(now, before))
        )
          undo.leave({ noteId }, BACK_AGAIN);
        continue;
      }
      if (!type || (kind === 'cardRemoval' && now?.noteType !== type.name)) {
        undo.leave({ noteId }, type ? 'The note is gone, or has another type.' : TYPE_GONE);
        continue;
      }
      const after = followed(before, type, undo);
      if (now) {
        // Anki makes a missing card anew whenever its note is edited.
        const cards = after.cards.filter(({ cardId, ord }) => {
          const successor = now.cards.find((card) => card.ord === ord);
          const objection = undo.wasStudiedSince(successor?.reviews) && STUDIED;
          return successor?.cardId !== cardId && undo.overcomes({ cardId }, objection);
        });
        if (cards.length > 0)
          restorations.push({ ...RESTORATION, noteId, after: { ...now, cards } });
      } else if (textFits(noteId, before, type, undo)) {
        // An import can bring a note back under another id.
        const holder = byGuid?.get(before.guid ?? '');
        if (!undo.overcomes({ noteId: holder }, holder !== undefined && GUID_TAKEN)) continue;
        if (holder !== undefined) after.guid = undefined;
        restorations.push({ ...RESTORATION, noteId, after, twins: [] });
      }
    }

    const whole = restorations.filter(({ twins }) => twins);
    const twins = await this.twins.of(whole.map(({ after }) => draftOf(after, typeNamed)));
    whole.forEach((restoration, index) => (restoration.twins = twins[index]));
    for (const { after } of restorations)
      after.cards.forEach((card) => (card.deck = undo.needDeck(card.deck)));
    for (const restoration of restorations) undo.changes.push(restoration);
  }

  async typeChanges(changes: TypeChange[], undo: Undo): Promise<void> {
    await this.capabilities.require('engine.changeNoteType', "change a note's type");
    const [held, typeNamed] = await Promise.all([
      this.snapshots.read(changes.map(({ noteId }) => undo.noteId(noteId))),
      this.typesFor(undo),
    ]);
    const back: TypeChange[] = [];
    for (const change of changes) {
      const noteId = undo.noteId(change.noteId);
      const [now, type] = [held.get(noteId), typeNamed(change.before.noteType)];
      if (now?.noteType !== undo.noteTypeName(change.after.noteType) || !type) {
        if (!type || now?.noteType !== type.name) {
          undo.leave({ noteId }, type ? 'The note is gone, or has another type.' : TYPE_GONE);
        }
        continue;
      }
      const isEdited = !sameFields(now.fields, followedFields(change.after, undo));
      if (!undo.overcomes({ noteId }, objectionTo(now, isEdited, undo))) continue;
      if (!textFits(noteId, change.before, type, undo)) continue;

      const { noteType, fields, cards } = followed(change.before, type, undo);
      for (const card of cards) card.deck = undo.needDeck(card.deck);
      const { templates } = change.sources;
      const sources = {
        fields: type.fields.map((_, index) => change.sources.fields.indexOf(index)),
        templates:
          templates.length > 0 ? type.templates.map((_, ord) => templates.indexOf(ord)) : [],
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
  }

  /** What an import did that was never read back. Text that differs now may be the user's, so it takes `force`. */
  async guessImported(imports: PackageImport[]): Promise<Change[]> {
    const added = await this.notes.read(imports.flatMap(({ expectedNoteIds }) => expectedNoteIds));
    const edits = imports
      .flatMap(({ before }) => before.notes)
      .map((note): Change => {
        const { fields } = textOf(note);
        return { kind: 'fields', noteId: note.noteId, before: fields, after: fields };
      });
    const additions = [...added.values()].map((note): Change => {
      const after = { ...textOf(note), deck: '' };
      return { kind: 'noteAddition', noteId: note.noteId, before: null, after, twins: [] };
    });
    return [...edits, ...additions];
  }

  /** Today's id of each note. Where none was recorded, the note is looked for by its text. */
  private async identify<C extends NoteAddition | Restoration>(
    changes: C[],
    undo: Undo,
  ): Promise<Map<C, number>> {
    const isUnknown = (change: NoteAddition | Restoration): boolean =>
      change.kind === 'noteAddition' ? !change.noteId : !!change.twins && !change.newIds;
    const ids = new Map(
      changes.filter((c) => !isUnknown(c)).map((c) => [c, undo.noteId(c.noteId ?? 0)]),
    );
    if (ids.size === changes.length) return ids;

    const typeNamed = await this.typesFor(undo);
    const lost = changes.filter((change) => isUnknown(change) && typeNamed(change.after.noteType));
    const found = await this.twins.identify(
      lost.map(({ after, twins = [] }) => ({ ...draftOf(after, typeNamed), twins })),
      [...ids.values(), ...undo.claimed],
    );
    lost.forEach((change, index) => found[index] && ids.set(change, found[index]));
    return ids;
  }

  private async typesFor(undo: Undo): Promise<TypeNamed> {
    const types = new Map((await this.types.all()).map((type) => [type.name, type]));
    return (former) => types.get(undo.noteTypeName(former));
  }
}

type TypeNamed = (former: string) => NoteType | undefined;

const STUDIED = 'It was studied since.';
const BACK_AGAIN =
  'It is there again, with other text or progress. To get it as it was deleted, delete it first.';
const GUID_TAKEN =
  'It is there again, under this id. To get it as it was deleted, delete it first. force adds it as a second note.';
const TYPE_GONE = 'Its note type is gone.';
const RESTORATION = { kind: 'restoration', before: null } as const;

function objectionTo({ cards }: NoteSnapshot, isEdited: boolean, undo: Undo): string | false {
  if (isEdited) return 'It was edited since.';
  return cards.some(({ reviews }) => undo.wasStudiedSince(reviews)) && STUDIED;
}

function sameNote(now: NoteText, then: NoteText, undo: Undo): boolean {
  return sameFields(now.fields, followedFields(then, undo)) && sameTags(now.tags, then.tags);
}

function sameProgress(now: NoteSnapshot, then: NoteSnapshot): boolean {
  const scheduleOf = (ord: number): Schedule | undefined =>
    now.cards.find((card) => card.ord === ord)?.schedule;
  return then.cards.every(({ ord, schedule }) => sameSchedule(scheduleOf(ord), schedule));
}

function draftOf(
  { noteType, fields }: Pick<NoteSnapshot, 'noteType' | 'fields'>,
  typeNamed: TypeNamed,
): { type: NoteType; fields: Record<string, string> } {
  return { type: typeNamed(noteType) as NoteType, fields };
}
