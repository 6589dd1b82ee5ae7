import { chunksOf, inChunks } from '@/core/chunks';
import { Failure } from '@/core/failure';
import { ascending, unique } from '@/core/lists';
import { normalizeField, sameText } from '@/text/fields';
import type { ParamsOf } from '../client/actions';
import type { NewIds, NoteParams } from '../client/actions/notes';
import type { NoteInfo, NoteType, Review } from '../client/actions/replies';
import type { Replies } from './batch';
import type { CardRecord } from './cards';
import type { Deck } from './deck-tree';
import { Port } from './port';
import type { CardSnapshot, FieldTexts, NoteContent, NoteSnapshot, NoteText } from './snapshots';
import { unknownIds } from './unknown-ids';

export interface NoteDraftOfType {
  type: NoteType;
  fields: FieldTexts;
}

export interface NoteToAdd {
  after: NoteContent;
  /** Where it must have no duplicate. */
  uniqueIn?: 'collection' | 'deck';
}

export interface FieldsEdit {
  noteId: number;
  before?: FieldTexts;
  after: FieldTexts;
}

export interface NoteToRestore {
  noteId: number;
  snapshot: NoteSnapshot;
  /** The note is there, and only the snapshot's cards come back. */
  cardsOnly: boolean;
}

export type TypeMapping = ParamsOf<'engine.changeNoteType'>;

export interface Renumbering {
  cardIds: number[];
  cause: string;
}

export interface ExportRequest {
  path: string;
  noteIds: number[];
  withScheduling: boolean;
}

export abstract class NotePort extends Port {
  /** For each draft, the notes of its type that Anki counts as having its first field, oldest first. */
  abstract findDuplicates(drafts: readonly NoteDraftOfType[]): Promise<number[][]>;
  /** The guids that can be read, by note id. A guid names a note in every collection. */
  abstract guidsOf(notes: NoteInfo[]): Promise<Map<number, string | undefined>>;
  /** The id of each note that the collection has, by guid. `undefined` if guids cannot be read. */
  abstract findByGuid(guids: string[]): Promise<Map<string, number> | undefined>;
  /** Guids for new notes that have none, if that makes adding them much quicker. */
  abstract guidsForMany(notes: NoteContent[]): Promise<string[] | undefined>;
  /** Which of these deleted cards would come back under new ids, and why. */
  abstract renumbered(cardIds: number[]): Promise<Renumbering>;
  abstract exportPackage(request: ExportRequest): Promise<unknown>;

  /** Either all notes have a guid, or none. */
  abstract add(notes: NoteToAdd[]): Replies<{ noteId: number }>;
  /** Call it after `add`, for the new notes of one type and deck. */
  abstract moveMisplacedCards(noteIds: number[], type: NoteType, deck: Deck): Promise<void>;
  abstract updateFields(edits: FieldsEdit[]): Replies;
  abstract changeType(change: TypeMapping): Promise<unknown>;
  abstract restore(notes: NoteToRestore[]): Replies<NewIds>;

  /** Writes any number of texts, whatever the fields hold now. It stops at the first failure. */
  async overwriteFields(edits: FieldsEdit[]): Promise<void> {
    const pace = { first: this.ports.hasAtomicWrites ? 1000 : 25, label: 'Restoring text' };
    for (const chunk of chunksOf(edits, pace)) {
      const failure = (await this.updateFields(chunk)).find((reply) => reply instanceof Failure);
      if (failure) throw failure;
    }
  }

  /** Matching ids, oldest first. */
  async find(query: string): Promise<number[]> {
    return ascending(await this.anki.call('findNotes', { query }));
  }

  /** Cheaper than reading them, above all when they are gone. */
  existing(ids: readonly number[]): Promise<Set<number>> {
    return this.among(ids, '');
  }

  /** Those of these notes that have a card with reviews. */
  studied(ids: readonly number[]): Promise<Set<number>> {
    return this.among(ids, '(prop:reps>0 or -is:new)');
  }

  /** Those of these notes that match a search. */
  async among(ids: readonly number[], query: string): Promise<Set<number>> {
    return new Set(
      await inChunks(ids, { first: 5000, label: 'Checking notes' }, (chunk) =>
        this.find(`nid:${chunk.join(',')} ${query}`.trim()),
      ),
    );
  }

  /** The notes that exist, by id, in the order asked. */
  async read(ids: readonly number[]): Promise<Map<number, NoteInfo>> {
    const notes = await inChunks(ids, { first: 2000, label: 'Reading notes' }, (notes) =>
      this.anki.call('notesInfo', { notes }),
    );
    return new Map(notes.flatMap((note) => (note ? [[note.noteId, note]] : [])));
  }

  async get(noteId: number): Promise<NoteInfo> {
    const note = (await this.read([noteId])).get(noteId);
    if (!note) throw unknownIds('note', [noteId]);
    return note;
  }

  /** The note of each of these cards, and of their siblings. */
  async idsByCard(cards: number[]): Promise<Map<number, number>> {
    const notes = await this.read(await this.anki.call('cardsToNotes', { cards }));
    return new Map([...notes].flatMap(([id, note]) => note.cards.map((cardId) => [cardId, id])));
  }

  /** The notes that exist, with their cards and reviews, in the order asked. */
  async snapshots(
    ids: readonly number[],
    options?: { whole: boolean },
  ): Promise<Map<number, NoteSnapshot>> {
    return this.snapshotsOf([...(await this.read(ids)).values()], options);
  }

  /** Unless `whole`, it is cheaper and may lack guids and FSRS memory. */
  async snapshotsOf(
    notes: readonly NoteInfo[],
    { whole } = { whole: true },
  ): Promise<Map<number, NoteSnapshot>> {
    const { cards } = this.ports;
    const ids = notes.flatMap((note) => note.cards);
    const [records, logs] = await Promise.all([
      whole ? cards.wholeRecords(ids) : cards.records(ids),
      cards.logs(ids),
    ]);
    return new Map(
      notes.map((note) => {
        const own = note.cards.flatMap((id) => records.get(id) ?? []);
        const cards = own.map((record) => snapshotOf(record, logs));
        return [note.noteId, { ...textOf(note), guid: own[0]?.guid, mod: note.mod, cards }];
      }),
    );
  }

  /** For additions whose ids never reached us: the note with that guid, or else one with that very text that is not `known`. */
  async findAdded(
    drafts: readonly (NoteDraftOfType & { known: number[]; guid?: string })[],
    otherNotes: number[],
  ): Promise<(number | undefined)[]> {
    const guids = drafts.flatMap(({ guid }) => guid ?? []);
    const byGuid = guids.length === drafts.length && (await this.findByGuid(guids));
    if (byGuid) return guids.map((guid) => byGuid.get(guid));
    const lookalikes = await this.findDuplicates(drafts);
    const notes = await this.read(lookalikes.flat());
    const claimed = new Set(otherNotes);
    return drafts.map(({ known, fields }, index) => {
      const noteId = lookalikes[index]?.find(
        (id) => !known.includes(id) && !claimed.has(id) && holdsFields(notes.get(id), fields),
      );
      if (noteId) claimed.add(noteId);
      return noteId;
    });
  }

  /** All that Anki lists, whether or not a note has them. */
  tags(): Promise<string[]> {
    return this.anki.call('getTags');
  }

  async tagsInUse(query = ''): Promise<string[]> {
    const notes = await this.read(await this.find(`${query} -tag:none`));
    return unique([...notes.values()].flatMap(({ tags }) => tags));
  }

  async sortByModified(ids: readonly number[]): Promise<number[]> {
    const times = await inChunks(ids, { first: 5000, label: 'Sorting notes' }, (notes) =>
      this.anki.call('notesModTime', { notes }),
    );
    return times
      .filter((time) => time !== undefined)
      .sort((a, b) => a.mod - b.mod)
      .map(({ noteId }) => noteId);
  }
}

/** A note's text by field name, in the note type's order. */
export function fieldsOf({ fields }: Pick<NoteInfo, 'fields'>): Map<string, string> {
  const ordered = Object.entries(fields).sort(([, a], [, b]) => a.order - b.order);
  return new Map(ordered.map(([name, { value }]) => [name, value]));
}

export function snapshotOf(
  { cardId, ord, deck, flags, mod, schedule, borrowed }: CardRecord,
  logs: ReadonlyMap<number, Review[]>,
): CardSnapshot {
  const reviews = logs.get(cardId) ?? [];
  return { cardId, ord, deck, flags, mod, schedule, borrowed: borrowed || undefined, reviews };
}

export function textOf(note: NoteInfo): NoteText {
  return { noteType: note.modelName, fields: Object.fromEntries(fieldsOf(note)), tags: note.tags };
}

/** A field that one side lacks counts as empty. */
export function sameFields(a: Record<string, string>, b: Record<string, string>): boolean {
  return Object.keys({ ...a, ...b }).every((name) => sameText(a[name] ?? '', b[name] ?? ''));
}

export function holdsFields(note: NoteInfo | undefined, fields: Record<string, string>): boolean {
  return Object.entries(fields).every(([name, text]) => {
    const held = note?.fields[name]?.value;
    return held !== undefined && sameText(held, text);
  });
}

export function firstFieldOf({ type, fields }: NoteDraftOfType): string {
  return normalizeField(fields[type.fields[0] ?? ''] ?? '');
}

export function noteParamsOf({
  after: { deck, noteType, fields, tags, guid },
  uniqueIn,
}: NoteToAdd): NoteParams {
  const options = { allowDuplicate: !uniqueIn, duplicateScope: uniqueIn };
  return { deckName: deck, modelName: noteType, fields, tags, guid, options };
}
