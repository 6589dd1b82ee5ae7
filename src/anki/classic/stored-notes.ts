import { join } from 'node:path';
import { ascending, groupBy, spread, unique } from '@/core/lists';
import type { DeckConfig } from '../client/actions/replies';
import type { AnkiClient } from '../client/client';
import { CollectionFile } from '../packages/collection-file';
import type { Database } from '../packages/database';
import type { StoredDeck } from '../packages/decks';
import type { NoteIds, WholeNote } from '../packages/note-database';
import { lineageOf } from '../ports/deck-tree';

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

/** A preset's insertion orders. */
export const RANDOM_ORDER = 0;
const IN_ORDER = 1;
/** Reading this many notes from Anki takes about as long as copying a collection's file. */
export const FEW_NOTES = 2000;
const COMPARED_NOTES = 200;

const CARDS_OF_NOTES = `
  select n.id noteId, guid, mid noteTypeId, c.id cardId, c.mod, c.data,
    iif(odid, odid, did) deckId, iif(odid and odue, odue, due) due
  from notes n join cards c on c.nid = n.id
  where n.id in (select value from json_each(?))`;

/** Reads and writes the parts of a note that AnkiConnect has no action for. Anki must be on this computer. */
export class StoredNotes {
  readonly file: CollectionFile;

  constructor(private readonly anki: AnkiClient) {
    this.file = new CollectionFile(anki);
  }

  /** The notes that could be read, by id. It copies the collection, so ask for all notes at once. */
  async read(noteIds: readonly number[]): Promise<Map<number, StoredNote>> {
    if (noteIds.length === 0) return new Map();
    const { select } = await import('../packages/database.js');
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
   * Reads a copy of the collection, unless its notes differ from Anki's: the same path on Anki's computer may lead
   * to another copy than it does here. It compares some of `noteIds` and some notes that were edited lately.
   */
  async readIfCurrent<T>(
    query: (collection: Database) => T,
    noteIds?: number[],
  ): Promise<T | undefined> {
    const [{ readModTimes }, all, edited] = await Promise.all([
      import('./stored-queries.js'),
      noteIds ?? this.anki.call('findNotes', { query: '' }),
      this.anki.call('findNotes', { query: 'edited:7' }),
    ]);
    const notes = [all, edited].flatMap((ids) => spread(ascending(ids).reverse(), COMPARED_NOTES));
    const times = await this.anki.call('notesModTime', { notes });
    return this.file.read((copy) => {
      const stored = readModTimes(copy, 'notes', notes);
      return notes.every((id, at) => stored.get(id) === times[at]?.mod) ? query(copy) : undefined;
    });
  }

  /**
   * Adds notes as given, but with new ids, by importing a package. Their note types must exist. A note
   * whose guid the collection has is left out. Gives `undefined`, with nothing sent, if Anki is elsewhere.
   */
  async add(notes: WholeNote[]): Promise<Map<string, NoteIds> | undefined> {
    const [
      { idsByGuid, readDestination, writeNoteDatabase },
      { withFreshIds },
      { writeForImport },
    ] = await Promise.all([
      import('../packages/note-database.js'),
      import('../packages/fresh-ids.js'),
      import('../packages/archive-writer.js'),
    ]);
    const prepared = await this.file.read((copy) => {
      const held = idsByGuid(copy, notes);
      const missing = notes.filter(({ guid }) => !held.has(guid));
      return { destination: readDestination(copy), missing: withFreshIds(copy, missing) };
    });
    if (!prepared) return undefined;
    const { destination, missing } = prepared;
    if (missing.length === 0) return new Map();

    const sharedTypeIds = unique(missing.map(({ noteTypeId }) => noteTypeId));
    const noteTypes = await this.anki.call('findModelsById', { modelIds: sharedTypeIds });
    await this.file.inSharedFolder(async (folder) => {
      const [database, path] = [join(folder, 'notes'), join(folder, 'notes.apkg')];
      writeNoteDatabase(database, missing, noteTypes, destination);
      await writeForImport(path, { database, media: [], sharedTypeIds });
      // Sent as one request, so that nobody sees the presets changed.
      const random = await this.randomPresets(missing, destination.decks);
      const save = (config: DeckConfig): Promise<unknown> =>
        this.anki.call('saveDeckConfig', { config });
      await Promise.all([
        ...random.map((preset) => save({ ...preset, new: { ...preset.new, order: IN_ORDER } })),
        this.anki.call('importPackage', { path }),
        ...random.map(save),
      ]);
    });
    return (await this.idsByGuid(missing)) ?? new Map();
  }

  /** The ids of each of these notes that the collection has. `undefined` if Anki is elsewhere. */
  async idsByGuid(notes: { guid: string }[]): Promise<Map<string, NoteIds> | undefined> {
    const { idsByGuid } = await import('../packages/note-database.js');
    return this.file.read((copy) => idsByGuid(copy, notes));
  }

  /** Before Anki 26.09, an import shuffles the new cards of such a preset's deck, if it adds to it or below it. */
  private async randomPresets(notes: WholeNote[], decks: StoredDeck[]): Promise<DeckConfig[]> {
    const ids = new Set(notes.flatMap(({ cards }) => cards.map(({ deckId }) => deckId)));
    const names = new Set(decks.flatMap(({ id, name }) => (ids.has(id) ? lineageOf(name) : [])));
    const byPreset = new Map(
      decks.filter(({ name }) => names.has(name)).map(({ presetId, name }) => [presetId, name]),
    );
    const presets = await Promise.all(
      [...byPreset.values()].map((deck) => this.anki.call('getDeckConfig', { deck })),
    );
    return presets.flatMap((preset) => (preset && preset.new.order === RANDOM_ORDER ? preset : []));
  }
}
