import { writeFile } from 'node:fs/promises';
import { Injectable } from '@nestjs/common';
import { CardPort } from '@/anki/ports/cards';
import type { DeckTree } from '@/anki/ports/deck-tree';
import { fieldsOf, NotePort } from '@/anki/ports/notes';
import { fieldTexts, ShownTexts } from '@/changes/shown-texts';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { escapeFormulas, escapeGuid } from '@/text/note-files/formulas';

const HEADERS = `#separator:comma
#html:true
#notetype column:1
#deck column:2
#tags column:3
#guid column:4
`;
const GUID_INDEX = 3;
/** More would push out the texts that the client has read. */
const REMEMBERED_NOTES = 10_000;

@Injectable()
export class CsvExport {
  constructor(
    private readonly notes: NotePort,
    private readonly cards: CardPort,
    private readonly shownTexts: ShownTexts,
  ) {}

  /** Writes Anki's own headers, so that Anki can import the file. The byte order mark is for Excel. */
  async write(path: string, noteIds: number[], tree: DeckTree): Promise<void> {
    const [{ stringify }, read] = await Promise.all([
      import('csv-stringify/sync'),
      this.notes.read(noteIds),
    ]);
    const notes = [...read.values()];
    const firstCards = notes.flatMap(({ cards }) => cards.slice(0, 1));
    const [homes, guids] = await Promise.all([
      this.cards.homes(firstCards, tree),
      this.notes.guidsOf(notes),
    ]);
    if (guids.size < notes.length) {
      currentJob().warn(
        `The guid of ${counted(notes.length - guids.size, 'note')} is missing, since AnkiConnect tells none and Anki's collection file cannot be read from here. An import will match them by their first field.`,
      );
    }
    const rows = notes.map((note) =>
      escapeFormulas([
        note.modelName,
        homes.get(note.cards[0] ?? 0) ?? '',
        note.tags.join(' '),
        ...fieldsOf(note).values(),
      ]).toSpliced(GUID_INDEX, 0, escapeGuid(guids.get(note.noteId) ?? '')),
    );
    const defused = rows.filter((row) => row.some((cell) => cell.includes('&#000'))).length;
    if (defused > 0) {
      currentJob().warn(
        `In ${counted(defused, 'row')}, a =, +, - or @ is written as an HTML entity, so that no spreadsheet runs it as a formula. Anki shows the sign, and importNotes restores it.`,
      );
    }
    await writeFile(path, `\ufeff${HEADERS}${stringify(rows, { quoted: true })}`);
    // Importing this file again must not undo an edit that is made in Anki meanwhile.
    for (const note of notes.slice(0, REMEMBERED_NOTES))
      this.shownTexts.rememberIfNew(fieldTexts(note));
  }
}
