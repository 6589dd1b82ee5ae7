import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { groupBy, unique } from '@/core/lists';
import { CollectionFile } from './collection-file';
import type { WholeNote } from './note-database';

export interface StoredCard {
  /** FSRS memory and the like, in Anki's own form. */
  data: string;
  /** As they are at home, if the card is in a filtered deck. */
  deckId: number;
  due: number;
}

export interface StoredNote {
  guid: string;
  noteTypeId: number;
  cards: Map<number, StoredCard>;
}

type Row = StoredCard & Omit<StoredNote, 'cards'> & { noteId: number; cardId: number; mod: number };

const CARDS_OF_NOTES = `
  select n.id noteId, guid, mid noteTypeId, c.id cardId, c.mod, c.data,
    iif(odid, odid, did) deckId, iif(odid and odue, odue, due) due
  from notes n join cards c on c.nid = n.id
  where n.id in (select value from json_each(?))`;

/** Reads and writes the parts of a note that AnkiConnect has no action for. Anki must be on this computer. */
@Injectable()
export class StoredNotes {
  constructor(
    private readonly anki: AnkiClient,
    private readonly file: CollectionFile,
  ) {}

  /** The notes that could be read, by id. It copies the collection, so ask for all notes at once. */
  async read(noteIds: readonly number[]): Promise<Map<number, StoredNote>> {
    if (noteIds.length === 0) return new Map();
    const { select } = await import('./database.js');
    const rows = await this.file.read((copy) => select<Row>(copy, CARDS_OF_NOTES, noteIds));
    if (!rows) return new Map();

    // The same path on Anki's computer may lead to another copy of the collection than it does here.
    const times = await this.anki.call('cardsModTime', { cards: rows.map(({ cardId }) => cardId) });
    const current = rows.filter(({ mod }, index) => mod === times[index]?.mod);
    const notes = new Map<number, StoredNote>();
    for (const [noteId, cards] of groupBy(current, (row) => row.noteId)) {
      const { guid, noteTypeId } = cards[0] as Row;
      const stored = cards.map(
        ({ cardId, data, deckId, due }) => [cardId, { data, deckId, due }] as const,
      );
      notes.set(noteId, { guid, noteTypeId, cards: new Map(stored) });
    }
    return notes;
  }

  /**
   * Adds notes exactly as given, by importing a package. Their note types must exist. An id that is
   * taken is raised by 999 until it is free. Gives the id of each added note by its guid, which leaves
   * out a guid that the collection had already; or `undefined`, with nothing sent, if Anki is elsewhere.
   */
  async add(notes: WholeNote[]): Promise<Map<string, number> | undefined> {
    const [{ noteIdsByGuid, readDestination, writeNoteDatabase }, { writeArchive }] =
      await Promise.all([import('./note-database.js'), import('./archive-writer.js')]);
    const destination = await this.file.read((copy) => ({
      ...readDestination(copy),
      held: noteIdsByGuid(copy, notes),
    }));
    if (!destination) return undefined;
    const missing = notes.filter(({ guid }) => !destination.held.has(guid));
    if (missing.length === 0) return new Map();

    const sharedTypeIds = unique(missing.map(({ noteTypeId }) => noteTypeId));
    const noteTypes = await this.anki.call('findModelsById', { modelIds: sharedTypeIds });
    await this.file.inSharedFolder(async (folder) => {
      const [database, path] = [join(folder, 'notes'), join(folder, 'notes.apkg')];
      writeNoteDatabase(database, missing, noteTypes, destination);
      await writeArchive(path, { database, media: [], sharedTypeIds });
      await this.anki.call('importPackage', { path });
    });
    return (await this.idsByGuid(missing)) ?? new Map();
  }

  /** The id of each of these notes that the collection has, by guid. `undefined` if Anki is elsewhere. */
  async idsByGuid(notes: { guid: string }[]): Promise<Map<string, number> | undefined> {
    const { noteIdsByGuid } = await import('./note-database.js');
    return this.file.read((copy) => noteIdsByGuid(copy, notes));
  }
}
