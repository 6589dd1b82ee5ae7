import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { CardQueue, CardType } from '@/anki/replies';
import { cardsOfNote } from '@/content/card-preview';
import { Failure } from '@/core/failure';
import { DeckReader } from '../../decks/deck-reader';
import { NoteTypeReader } from '../../note-types/note-type-reader';
import { holdsFields, NoteReader } from '../../notes/note-reader';
import { ankiIsElsewhere, CollectionFile } from '../../packages/collection-file';
import type { WholeNote } from '../../packages/note-database';
import { StoredNotes } from '../../packages/stored-notes';
import type { NoteAddition, Seen } from '../change';
import type { Reply, Writer } from '../writer';

const NEW_CARD = {
  ...{ type: CardType.new, queue: CardQueue.new },
  ...{ interval: 0, factor: 0, reps: 0, lapses: 0, left: 0 },
};
const NEXT_POSITION = `select max(
  (select coalesce(max(iif(odid, odue, due)), 0) + 1 from cards where type = 0 and due < 1000000),
  (select coalesce(max(cast(val as integer)), 1) from config where key = 'nextPos')) position`;

/** AnkiConnect's `addNote` ignores a guid, so notes that bring one go in as a package. */
@Injectable()
export class GuidAdditionWriter implements Writer<NoteAddition> {
  /** Each chunk costs a few copies of the collection, so they are large. */
  readonly pace = { first: 20_000, label: 'Adding notes' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly stored: StoredNotes,
    private readonly file: CollectionFile,
    private readonly notes: NoteReader,
    private readonly decks: DeckReader,
    private readonly types: NoteTypeReader,
  ) {}

  send(changes: NoteAddition[]): Promise<unknown>[] {
    for (const { after } of changes) after.guid ??= randomUUID();
    const call = this.wholeNotes(changes).then((notes) => this.stored.add(notes));
    return changes.map(async ({ after: { guid = '' } }) => {
      const added = await call;
      if (!added) throw ankiIsElsewhere();
      if (!added.has(guid))
        throw new Failure('duplicate', 'A note with its guid was added meanwhile.');
    });
  }

  async readBack(
    changes: NoteAddition[],
    replies: Promise<Reply[]>,
  ): Promise<(Seen<NoteAddition> | undefined)[]> {
    await replies;
    const ids = await this.stored.idsByGuid(changes.map(({ after: { guid = '' } }) => ({ guid })));
    if (!ids) throw ankiIsElsewhere();
    const notes = await this.notes.read([...ids.values()].map(({ noteId }) => noteId));
    return changes.map(({ after: { guid = '', fields } }) => {
      const note = notes.get(ids.get(guid)?.noteId ?? 0);
      const holds = note && holdsFields(note, fields);
      return holds ? { noteId: note.noteId, cardIds: note.cards } : undefined;
    });
  }

  settle(change: NoteAddition, { noteId }: Seen<NoteAddition>): NoteAddition {
    return { ...change, noteId };
  }

  private async wholeNotes(changes: NoteAddition[]): Promise<WholeNote[]> {
    const { select } = await import('../../packages/database.js');
    const [tree, typeOf, [{ position = 1 } = {}] = []] = await Promise.all([
      this.decks.tree(),
      this.types.ofNotes(changes.map(({ after }) => ({ modelName: after.noteType }))),
      this.file.read((copy) => select<{ position: number }>(copy, NEXT_POSITION)),
    ]);
    const modelIds = [
      ...new Set(changes.map(({ after }) => typeOf({ modelName: after.noteType }).id)),
    ];
    const rawTypes = await this.anki.call('findModelsById', { modelIds });
    // An id is a creation time.
    let id = Date.now() - changes.length;
    return changes.map(({ after: { deck, noteType, fields, tags, guid = '' } }, index) => {
      const type = typeOf({ modelName: noteType });
      const templates = rawTypes[modelIds.indexOf(type.id)]?.tmpls ?? [];
      const ords = cardsOfNote({ fields: new Map(Object.entries(fields)), tags }, type);
      const cards = (ords.length > 0 ? ords : [0]).map((ord) => {
        const override = templates[type.isCloze ? 0 : ord]?.did;
        const deckId = (tree.all.find((other) => other.id === override) ?? tree.get(deck)).id;
        const schedule = { ...NEW_CARD, due: position + index };
        return { cardId: id++, ord, deckId, flags: 0, schedule };
      });
      const texts = type.fields.map((name) => fields[name] ?? '');
      return { noteId: id++, guid, noteTypeId: type.id, fields: texts, tags, cards };
    });
  }
}
