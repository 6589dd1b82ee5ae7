import { writeFile } from 'node:fs/promises';
import { Injectable } from '@nestjs/common';
import { defuseFormula } from '@/content/note-files/formulas';
import { CardRecords } from '../cards/card-records';
import type { DeckTree } from '../decks/deck-tree';
import { fieldsOf, NoteReader } from '../notes/note-reader';

@Injectable()
export class CsvExport {
  constructor(
    private readonly notes: NoteReader,
    private readonly records: CardRecords,
  ) {}

  /** With Anki's own headers, so that Anki imports it too. The mark at the start is for Excel. */
  async write(path: string, noteIds: number[], tree: DeckTree): Promise<void> {
    const [{ stringify }, read] = await Promise.all([
      import('csv-stringify/sync'),
      this.notes.read(noteIds),
    ]);
    const notes = [...read.values()];
    const homes = await this.records.homes(
      notes.flatMap(({ cards }) => cards.slice(0, 1)),
      tree,
    );
    const rows = notes.map((note) => [
      note.modelName,
      homes.get(note.cards[0] ?? 0) ?? '',
      note.tags.join(' '),
      ...fieldsOf(note).values(),
    ]);
    const lines = stringify(
      rows.map((row) => row.map(defuseFormula)),
      { quoted: true },
    );
    const headers = [
      'separator:comma',
      'html:true',
      'notetype column:1',
      'deck column:2',
      'tags column:3',
    ];
    await writeFile(path, `\ufeff${headers.map((header) => `#${header}\n`).join('')}${lines}`);
  }
}
