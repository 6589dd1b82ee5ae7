import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { Failure } from '@/core/failure';
import { CardRecords } from '../../cards/card-records';
import { NoteTypeReader } from '../../note-types/note-type-reader';
import { NoteReader } from '../../notes/note-reader';
import type { CardSnapshot, NewIds, Seen, TypeChange } from '../change';
import { cardsOf, halfway, notesOf, type Reply, sendInGroups, type Writer } from '../writer';
import { wantedCards } from './restoration-writers';
import { Revival } from './revival';

@Injectable()
export class TypeChangeWriter implements Writer<TypeChange> {
  readonly pace = { first: 200, label: 'Changing note types' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly types: NoteTypeReader,
    private readonly capabilities: Capabilities,
    private readonly notes: NoteReader,
    private readonly records: CardRecords,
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
    const held = await this.notes.read(notesOf(changes));
    return changes.map(({ noteId, after }, index) => {
      const [now, reply] = [held.get(noteId), replies[index]];
      if (now?.modelName !== after.noteType) return undefined;
      if (after.cards && reply instanceof Failure) throw reply;
      const cards = reply instanceof Failure ? [] : (reply?.result as NewIds['cards']);
      return { notes: [], cards };
    });
  }

  settle(change: TypeChange, newIds: NewIds): TypeChange {
    return { ...change, newIds };
  }

  /** Going back also returns the text and cards that the first change dropped, and drops those it added. */
  private async complete({ noteId, before, after, sources }: TypeChange): Promise<NewIds['cards']> {
    const { cards } = after;
    if (!cards) return [];
    const type = await this.types.get(after.noteType);
    // Anki has carried the other fields over, with any edit that somebody has just made.
    const carried = Object.values(before.fields);
    const lacking = type.fields.filter(
      (name, at) => after.fields[name] !== (carried[sources.fields[at] ?? -1] ?? ''),
    );
    const fields = Object.fromEntries(lacking.map((name) => [name, after.fields[name] ?? '']));
    if (lacking.length > 0)
      await this.anki.call('updateNoteFields', { note: { id: noteId, fields } });

    const pairs = (await this.capabilities.has('engine.restoreNotes'))
      ? await this.restoreCards(noteId, cards)
      : await this.revival.revive(noteId, cards, type);
    const now = [...(await this.records.read((await this.notes.get(noteId)).cards)).values()];
    const extra = now.filter((card) => !cards.some(({ ord }) => ord === card.ord));
    if (extra.length < now.length) await this.revival.removeCards(cardsOf(extra));
    return pairs;
  }

  private async restoreCards(noteId: number, cards: CardSnapshot[]): Promise<NewIds['cards']> {
    const restorations = [{ noteId, cards: wantedCards(cards) }];
    const [newIds] = await this.anki.call('engine.restoreNotes', { restorations });
    return newIds?.cards ?? [];
  }
}
