import { basename } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import type { NoteInfo } from '@/anki/replies';
import { abbreviate } from '@/content/clip';
import { anyOf } from '@/content/search';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { CardRecords } from '../cards/card-records';
import { DeckReader } from '../decks/deck-reader';
import { MediaReader } from '../media/media-reader';
import { NoteTypeReader } from '../note-types/note-type-reader';
import { fieldsOf, NoteReader } from '../notes/note-reader';
import type { PackageImport } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { type Imported, type ImportRequest, SAMPLE_LENGTH, SAMPLES } from './import-request';
import type { PackagedNote } from './package-reader';
import { planUpdates } from './package-updates';

const FOR_TEXT_ONLY = ['deckName', 'modelName', 'columns', 'header', 'separator', 'tags'] as const;

@Injectable()
export class PackageImporting {
  constructor(
    private readonly media: MediaReader,
    private readonly capabilities: Capabilities,
    private readonly notes: NoteReader,
    private readonly records: CardRecords,
    private readonly types: NoteTypeReader,
    private readonly decks: DeckReader,
    private readonly road: WriteRoad,
  ) {}

  async import(file: string, request: ImportRequest): Promise<Imported> {
    const stray = FOR_TEXT_ONLY.find((name) => request[name] !== undefined);
    if (stray || request.onDuplicate === 'add') {
      throw invalid(
        `A package brings its own decks, note types and tags, and Anki adds no note twice, so it takes no ${stray ?? 'onDuplicate: add'}.`,
        'Import it as it is. changeDeck and addTags can follow.',
      );
    }
    const packaged = await (await import('./package-reader.js')).notesInPackage(file);

    const report = await this.road.run(async () => {
      const before = await this.readBefore(packaged);
      const known = (await this.capabilities.has('engine.getCards'))
        ? await this.matchByGuid(packaged, before.notes)
        : matchById(packaged, before);
      const expectedNoteIds = packaged
        .filter((note) => !known.has(note))
        .map(({ noteId }) => noteId);
      const taken = new Set(before.noteIds);
      const change: PackageImport = {
        kind: 'package',
        file,
        expectedNoteIds: expectedNoteIds.filter((id) => !taken.has(id)),
        before,
      };
      const edits = request.onDuplicate === 'update' ? planUpdates(known, before.noteTypes) : [];
      const changes = [change, ...edits.flat().sort((a, b) => a.kind.localeCompare(b.kind))];
      return {
        summary: `Import ${basename(file)}`,
        changes,
        change,
        expected: expectedNoteIds.length,
        updated: edits.length,
      };
    }, request);

    const { change, expected, updated } = report.plan;
    const seen = report.dryRun ? undefined : report.confirmed(change);
    const added = seen?.filter((one) => one.kind === 'noteAddition').map(({ after }) => after);
    const created = added?.length ?? expected;
    if (request.onDuplicate === 'update' && created < expected) {
      currentJob().warn(
        `Not updated, since the ids here differ: ${counted(expected - created, 'note')}.`,
      );
    }
    const samples = added?.map(({ deck, noteType, fields, tags }) => ({
      deck,
      modelName: noteType,
      fields,
      tags,
    }));
    return {
      success: true,
      created,
      updated,
      skipped: Math.max(packaged.length - created - updated, 0),
      failed: 0,
      problems: [],
      detected: {
        type: 'apkg',
        decks: added && unique(added.map(({ deck }) => deck)).slice(0, 20),
      },
      samples: (
        samples ??
        packaged.map(({ fields, tags }) => ({ fields: Object.fromEntries(fields), tags }))
      )
        .slice(0, SAMPLES)
        .map(shortened),
    };
  }

  /** As Anki does. A generated deck keeps its guids from one release to the next, but not its ids. */
  private async matchByGuid(
    packaged: PackagedNote[],
    notes: NoteInfo[],
  ): Promise<Map<PackagedNote, NoteInfo>> {
    const records = await this.records.read(notes.flatMap(({ cards }) => cards.slice(0, 1)));
    const byGuid = new Map(notes.map((note) => [records.get(note.cards[0] ?? 0)?.guid, note]));
    return new Map(
      packaged.flatMap((note) => {
        const held = byGuid.get(note.guid);
        return held ? [[note, held] as const] : [];
      }),
    );
  }

  private async readBefore(packaged: PackagedNote[]): Promise<PackageImport['before']> {
    const [noteIds, tree, media, types] = await Promise.all([
      this.notes.find('deck:*'),
      this.decks.tree(),
      this.media.names(),
      this.types.all(),
    ]);
    const typeIds = new Set(packaged.map(({ noteTypeId }) => noteTypeId));
    const ofItsTypes = await this.notes.find(anyOf([0, ...typeIds].map((id) => `mid:${id}`)));
    const held = new Set(noteIds);
    const notes = await this.notes.read(
      unique([...ofItsTypes, ...packaged.map(({ noteId }) => noteId).filter((id) => held.has(id))]),
    );
    const used = new Set([...notes.values()].map(({ modelName }) => modelName));
    const noteTypes = types.filter(({ id, name }) => typeIds.has(id) || used.has(name));
    return {
      noteIds,
      decks: tree.all.map(({ name }) => name),
      media,
      notes: [...notes.values()],
      noteTypes,
    };
  }
}

/** AnkiConnect tells no guid, but an import keeps a note's id wherever it can. */
function matchById(
  packaged: PackagedNote[],
  { notes, noteTypes }: PackageImport['before'],
): Map<PackagedNote, NoteInfo> {
  const typeIds = new Map(noteTypes.map(({ name, id }) => [name, id]));
  const first = (fields: ReadonlyMap<string, string>): string => [...fields.values()][0] ?? '';
  const byId = new Map(notes.map((note) => [note.noteId, note]));
  return new Map(
    packaged.flatMap((note) => {
      const held = byId.get(note.noteId);
      const isSame =
        held &&
        (typeIds.get(held.modelName) === note.noteTypeId ||
          first(fieldsOf(held)) === first(note.fields));
      return isSame ? [[note, held] as const] : [];
    }),
  );
}

function shortened(sample: { fields: object; tags: string[] }): Imported['samples'][number] {
  const fields = Object.entries(sample.fields).map(
    ([name, text]) => [name, abbreviate(String(text), SAMPLE_LENGTH)] as const,
  );
  return { ...sample, fields: Object.fromEntries(fields) };
}
