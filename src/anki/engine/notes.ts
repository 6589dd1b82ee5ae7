import { inChunks } from '@/core/chunks';
import { Failure } from '@/core/failure';
import { groupBy } from '@/core/lists';
import type { NewIds } from '../client/actions/notes';
import type { NoteInfo } from '../client/actions/replies';
import { failureFrom } from '../client/errors';
import { type Replies, writeConflict } from '../ports/batch';
import {
  type ExportRequest,
  type FieldsEdit,
  firstFieldOf,
  type NoteDraftOfType,
  noteParamsOf,
  NotePort,
  type NoteToAdd,
  type NoteToRestore,
  type Renumbering,
  type TypeMapping,
} from '../ports/notes';

export class EngineNotes extends NotePort {
  async findDuplicates(drafts: readonly NoteDraftOfType[]): Promise<number[][]> {
    const duplicates = new Map<NoteDraftOfType, number[]>();
    const lookUp = async ([noteTypeId, group]: [number, NoteDraftOfType[]]): Promise<void> => {
      const found = await inChunks(
        group,
        { first: 5000, label: 'Looking for duplicates' },
        (chunk) =>
          this.anki.call('engine.findTwins', { noteTypeId, texts: chunk.map(firstFieldOf) }),
      );
      group.forEach((draft, index) => duplicates.set(draft, found[index] ?? []));
    };
    await Promise.all([...groupBy(drafts, ({ type }) => type.id)].map(lookUp));
    return drafts.map((draft) => duplicates.get(draft) ?? []);
  }

  async guidsOf(notes: NoteInfo[]): Promise<Map<number, string | undefined>> {
    const cards = await this.ports.cards.records(notes.flatMap(({ cards }) => cards.slice(0, 1)));
    return new Map([...cards.values()].map(({ noteId, guid }) => [noteId, guid]));
  }

  async findByGuid(guids: string[]): Promise<Map<string, number>> {
    const pace = { first: 20_000, label: 'Looking for notes' };
    return new Map(
      await inChunks(guids, pace, (guids) => this.anki.call('engine.findByGuid', { guids })),
    );
  }

  async guidsForMany(): Promise<undefined> {}

  async renumbered(ids: number[]): Promise<Renumbering> {
    const cardIds = await this.anki.call('engine.findSyncedDeletions', { cardIds: ids });
    return { cardIds, cause: 'their deletion has been synced' };
  }

  exportPackage(request: ExportRequest): Promise<unknown> {
    return this.anki.call('engine.exportPackage', request);
  }

  async add(notes: NoteToAdd[]): Replies<{ noteId: number; cardIds: number[] }> {
    const added = await this.anki.call('engine.addNotes', { notes: notes.map(noteParamsOf) });
    return added.map(
      (ids) => ids ?? new Failure('duplicate', 'A note with this first field was added meanwhile.'),
    );
  }

  /** The engine puts a note where it is told to. */
  async moveMisplacedCards(): Promise<void> {}

  async updateFields(edits: FieldsEdit[]): Replies<{ cardIds: number[] }> {
    const notes = edits.map(({ noteId: id, before, after }) => ({
      id,
      fields: after,
      expected: before,
    }));
    const replies = await this.anki.call('engine.updateNotes', { notes });
    return replies.map((reply, index) => {
      if (typeof reply !== 'string') return { cardIds: reply };
      const failure = failureFrom('engine.updateNotes', reply);
      const verb = { conflict: 'edited', notFound: 'deleted' }[failure.code as string];
      return verb ? writeConflict(`Note ${notes[index]?.id} was ${verb} meanwhile.`) : failure;
    });
  }

  changeType(mapping: TypeMapping): Promise<unknown> {
    return this.anki.call('engine.changeNoteType', mapping);
  }

  /** One transaction, which keeps the ids unless the deletion has been synced. */
  async restore(notes: NoteToRestore[]): Replies<NewIds> {
    const restorations = notes.map(({ noteId, cardsOnly, snapshot }) => {
      const { noteType, guid = '', fields, tags, mod } = snapshot;
      const cards = snapshot.cards.map(({ cardId, ord, deck, flags, mod, schedule, reviews }) => ({
        ...{ cardId, ord, deck, flags, mod, reviews },
        schedule: { ...schedule, data: schedule.data ?? '' },
      }));
      return { noteId, note: cardsOnly ? undefined : { noteType, guid, fields, tags, mod }, cards };
    });
    const replies = await this.anki.call('engine.restoreNotes', { restorations });
    return notes.map(
      ({ noteId, cardsOnly }, index) =>
        replies[index] ??
        writeConflict(`Note ${noteId} was ${cardsOnly ? 'deleted' : 'restored'} meanwhile.`),
    );
  }
}
