import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { LostReply } from '@/anki/errors';
import type { NoteType } from '@/anki/replies';
import { Failure } from '@/core/failure';
import { NoteTypeReader } from '../../note-types/note-type-reader';
import { flawIn, makingCards } from '../../notes/note-checks';
import { sameFields } from '../../notes/note-reader';
import { Snapshots } from '../../notes/snapshots';
import type { NewIds, Restoration, Seen, TypeChange } from '../change';
import { cardsOf, halfway, notesOf, type Reply, sendInGroups, type Writer } from '../writer';
import { isRevived, Revival } from './revival';

@Injectable()
export class RestorationWriter implements Writer<Restoration> {
  readonly pace = { first: 25, label: 'Restoring notes' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly types: NoteTypeReader,
    private readonly snapshots: Snapshots,
    private readonly revival: Revival,
  ) {}

  send(changes: Restoration[]): Promise<NewIds>[] {
    return changes.map(async (change): Promise<NewIds> => {
      const type = await this.types.get(change.after.noteType);
      const noteId = change.twins ? await this.add(change, type) : change.noteId;
      const cards = await halfway(this.revival.revive(noteId, change.after, type));
      return { notes: change.twins ? [[change.noteId, noteId]] : [], cards };
    });
  }

  async readBack(
    changes: Restoration[],
    pending: Promise<Reply[]>,
  ): Promise<(NewIds | undefined)[]> {
    const replies = await pending;
    const lost = replies.find((reply) => reply instanceof LostReply);
    if (lost) throw lost;
    const ids = replies.map((reply) =>
      reply instanceof Failure ? undefined : (reply.result as NewIds),
    );
    const noteIds = changes.map(({ noteId }, index) => ids[index]?.notes[0]?.[1] ?? noteId);
    const held = await this.snapshots.read(noteIds);
    return changes.map(({ after }, index) =>
      isRevived(held.get(noteIds[index] ?? 0), after) ? ids[index] : undefined,
    );
  }

  settle(change: Restoration, newIds: NewIds): Restoration {
    return { ...change, newIds };
  }

  private add({ after }: Restoration, type: NoteType): Promise<number> {
    const { tags, guid, cards } = after;
    const isAddable = !flawIn(new Map(Object.entries(after.fields)), type);
    const fields = isAddable
      ? after.fields
      : makingCards(
          after.fields,
          cards.map(({ ord }) => ord),
          type,
        );
    const place = { deckName: cards[0]?.deck ?? '', modelName: type.name };
    return this.anki.call('addNote', {
      note: { ...place, fields, tags, guid, options: { allowDuplicate: true } },
    });
  }
}

@Injectable()
export class TypeChangeWriter implements Writer<TypeChange> {
  readonly pace = { first: 200, label: 'Changing note types' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly types: NoteTypeReader,
    private readonly snapshots: Snapshots,
    private readonly revival: Revival,
  ) {}

  send(changes: TypeChange[]): Promise<unknown>[] {
    const calls = sendInGroups(
      changes,
      ({ before, after, sources }) => JSON.stringify([before.noteType, after.noteType, sources]),
      (group, { before, after, sources }) =>
        this.anki.call('engine.changeNoteType', {
          noteIds: notesOf(group),
          source: before.noteType,
          target: after.noteType,
          ...sources,
        }),
    );
    return changes.map(
      (change, index) =>
        calls[index]?.then(() => halfway(this.complete(change))) as Promise<unknown>,
    );
  }

  async readBack(
    changes: TypeChange[],
    pending: Promise<Reply[]>,
  ): Promise<(Seen<TypeChange> | undefined)[]> {
    const replies = await pending;
    const held = await this.snapshots.read(notesOf(changes));
    return changes.map(({ noteId, after }, index) => {
      const [now, reply] = [held.get(noteId), replies[index]];
      if (now?.noteType !== after.noteType) return undefined;
      if (!sameFields(now.fields, after.fields))
        throw new Failure('ankiError', `Note ${noteId} lacks some of its text.`);
      const cards = reply instanceof Failure ? [] : (reply?.result as NewIds['cards']);
      return { notes: [], cards };
    });
  }

  settle(change: TypeChange, newIds: NewIds): TypeChange {
    return { ...change, newIds };
  }

  /** Going back also returns the text and cards that the first change dropped, and drops those it added. */
  private async complete({
    noteId,
    after: { noteType, fields, cards },
  }: TypeChange): Promise<NewIds['cards']> {
    if (!cards) return [];
    const pairs = await this.revival.revive(
      noteId,
      { fields, cards },
      await this.types.get(noteType),
    );
    const now = (await this.snapshots.read([noteId])).get(noteId)?.cards ?? [];
    const extra = now.filter((card) => !cards.some(({ ord }) => ord === card.ord));
    if (extra.length < now.length) await this.revival.removeCards(cardsOf(extra));
    return pairs;
  }
}
