import { createHash } from 'node:crypto';
import { chunksOf } from '@/core/chunks';
import { failureAsValue } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome } from '@/core/lists';
import { duplicatesOf, inDecks } from '@/text/search';
import type { NewIds } from '../client/actions/notes';
import type { NoteInfo, NoteType } from '../client/actions/replies';
import { unsupported } from '../ports/abilities';
import { callForEach, noteIdsOf, type Replies } from '../ports/batch';
import type { Deck } from '../ports/deck-tree';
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
} from '../ports/notes';
import type { NoteContent } from '../ports/snapshots';
import { addWithGuids, guidsForMany } from './guid-addition';
import { NoteRestorer } from './note-restorer';
import { FEW_NOTES, StoredNotes } from './stored-notes';

export class ClassicNotes extends NotePort {
  private readonly stored = new StoredNotes(this.anki);

  async findDuplicates(drafts: readonly NoteDraftOfType[]): Promise<number[][]> {
    const doubtful = drafts.length > FEW_NOTES ? await this.possibleDuplicates(drafts) : drafts;
    const found = new Map<NoteDraftOfType, number[]>();
    for (const chunk of chunksOf(doubtful, { first: 250, label: 'Looking for duplicates' }))
      await Promise.all(
        chunk.map(async (draft) =>
          found.set(draft, await this.find(duplicatesOf(draft.type.id, firstFieldOf(draft)))),
        ),
      );
    return drafts.map((draft) => found.get(draft) ?? []);
  }

  guidsForMany(notes: NoteContent[]): Promise<string[] | undefined> {
    return guidsForMany(notes, this.stored, this.ports);
  }

  async guidsOf(notes: NoteInfo[]): Promise<Map<number, string>> {
    const stored = await this.stored.read(noteIdsOf(notes));
    return new Map([...stored].map(([noteId, { guid }]) => [noteId, guid]));
  }

  async findByGuid(guids: string[]): Promise<Map<string, number> | undefined> {
    if (guids.length === 0) return new Map();
    const found = await this.stored.idsByGuid(guids.map((guid) => ({ guid })));
    return found && new Map([...found].map(([guid, { noteId }]) => [guid, noteId]));
  }

  renumbered(cardIds: number[]): Promise<Renumbering> {
    return Promise.resolve({ cardIds, cause: 'AnkiConnect cannot take a deletion back' });
  }

  async exportPackage(request: ExportRequest): Promise<unknown> {
    const { exportFromFile } = await import('./package-export.js');
    return exportFromFile(this.anki, this.stored.file, request);
  }

  /** One action for each note, since `addNotes` undoes them all if one fails. */
  add(notes: NoteToAdd[]): Replies<{ noteId: number }> {
    if (notes[0]?.after.guid)
      return addWithGuids(
        notes.map(({ after }) => after),
        this.stored,
        this.ports,
      );
    return callForEach(notes, async (note) => ({
      noteId: await this.anki.call('addNote', { note: noteParamsOf(note) }),
    }));
  }

  /** Some releases of AnkiConnect ignore the deck. A template's own deck override is left to stand. */
  async moveMisplacedCards(noteIds: number[], type: NoteType, deck: Deck): Promise<void> {
    const exempt = type.templates.flatMap((t, ord) => (t.overridesDeck ? `-card:${ord + 1}` : []));
    if (noteIds.length === 0 || exempt.length === type.templates.length) return;
    const query = [`nid:${noteIds.join(',')}`, `-${inDecks([deck])}`, ...exempt].join(' ');
    const strays = await this.ports.cards.find(query);
    if (strays.length === 0) return;
    const [, left] = await Promise.all([
      this.anki.call('changeDeck', { cards: strays, deck: deck.name }).catch(failureAsValue),
      this.ports.cards.find(query),
    ]);
    if (left.length > 0)
      currentJob().warn(`Anki did not put these cards in "${deck.name}": ${listSome(left)}.`);
  }

  updateFields(edits: FieldsEdit[]): Replies {
    return callForEach(edits, ({ noteId: id, after: fields }) =>
      this.anki.call('updateNoteFields', { note: { id, fields } }),
    );
  }

  changeType(): Promise<never> {
    return Promise.reject(unsupported("change a note's type"));
  }

  restore(notes: NoteToRestore[]): Replies<NewIds> {
    return new NoteRestorer(this.ports, this.stored).restore(notes);
  }

  /** Leaves out the drafts whose checksum no note has. We can compute Anki's checksum only for plain text. */
  private async possibleDuplicates(drafts: readonly NoteDraftOfType[]): Promise<NoteDraftOfType[]> {
    const checksums = drafts.map(firstFieldOf).map((text) => {
      const isPlain = !/[<&\x85]|[^\S ]/.test(text);
      return isPlain ? createHash('sha1').update(text).digest().readUInt32BE() : undefined;
    });
    const { heldChecksums } = await import('./stored-queries.js');
    const known = checksums.filter((checksum) => checksum !== undefined);
    const held = await this.stored.readIfCurrent((copy) => heldChecksums(copy, known));
    return drafts.filter(
      (_, at) => checksums[at] === undefined || !held || held.has(checksums[at]),
    );
  }
}
