import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { inChunks } from '@/anki/chunks';
import { AnkiClient } from '@/anki/client';
import type { NoteInfo } from '@/anki/replies';
import { CardRecords } from '../cards/card-records';
import { StoredNotes } from '../packages/stored-notes';

/** A guid names a note in every collection. Over AnkiConnect, guids can be read only on Anki's computer. */
@Injectable()
export class NoteGuids {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly records: CardRecords,
    private readonly stored: StoredNotes,
  ) {}

  /** Those that can be read, by note id. */
  async of(notes: NoteInfo[]): Promise<Map<number, string | undefined>> {
    if (await this.capabilities.has('engine.getCards')) {
      const cards = await this.records.read(notes.flatMap(({ cards }) => cards.slice(0, 1)));
      return new Map([...cards.values()].map(({ noteId, guid }) => [noteId, guid]));
    }
    const stored = await this.stored.read(notes.map(({ noteId }) => noteId));
    return new Map([...stored].map(([noteId, { guid }]) => [noteId, guid]));
  }

  /** The id of each note that the collection has, by guid. `undefined` if guids cannot be read. */
  async find(guids: string[]): Promise<Map<string, number> | undefined> {
    if (guids.length === 0) return new Map();
    if (!(await this.capabilities.has('engine.findByGuid'))) {
      const found = await this.stored.idsByGuid(guids.map((guid) => ({ guid })));
      return found && new Map([...found].map(([guid, { noteId }]) => [guid, noteId]));
    }
    return new Map(
      await inChunks(guids, { first: 20_000, label: 'Looking for notes' }, (chunk) =>
        this.anki.call('engine.findByGuid', { guids: chunk }),
      ),
    );
  }
}
