import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import type { NoteInfo, NoteType } from '@/anki/replies';
import { lackedBy, sameTags } from '@/content/tags';
import { Failure } from '@/core/failure';
import { currentJob } from '@/core/job';
import { CardReader } from '../../cards/card-reader';
import { DeckReader } from '../../decks/deck-reader';
import { MediaReader } from '../../media/media-reader';
import { UNREAD } from '../../media/spool';
import { hasLook, NoteTypeReader, templatesOf } from '../../note-types/note-type-reader';
import { holdsFields, NoteReader, textOf } from '../../notes/note-reader';
import type { Change, PackageImport } from '../change';
import { halfway, type Reply, type Writer } from '../writer';
import { setLook } from './note-type-writers';

/** Adds what is new in a package, and leaves what the collection has as it is. */
@Injectable()
export class PackageWriter implements Writer<PackageImport> {
  readonly pace = { first: 1, label: 'Importing' };

  constructor(
    protected readonly anki: AnkiClient,
    private readonly notes: NoteReader,
    private readonly cards: CardReader,
    private readonly decks: DeckReader,
    private readonly types: NoteTypeReader,
    private readonly media: MediaReader,
  ) {}

  send(changes: PackageImport[]): Promise<unknown>[] {
    return changes.map(async ({ file: path, before }) => {
      await this.anki.call('importPackage', { path });
      await halfway(this.putBack(before));
    });
  }

  async readBack(
    changes: PackageImport[],
    pending: Promise<Reply[]>,
  ): Promise<(Change[] | undefined)[]> {
    const replies = await pending;
    return Promise.all(
      changes.map(async ({ before }, index) => {
        const seen = await this.additionsSince(before);
        return seen.length > 0 || !(replies[index] instanceof Failure) ? seen : undefined;
      }),
    );
  }

  settle(_: PackageImport, seen: Change[]): Change[] {
    return seen;
  }

  /** AnkiConnect has no way to import without overwriting what is older. */
  private async putBack({ notes, noteTypes }: PackageImport['before']): Promise<void> {
    const held = await this.notes.read(notes.map(({ noteId }) => noteId));
    await Promise.all(
      notes.flatMap((note) => this.putNoteBack(note, held.get(note.noteId) ?? note)),
    );
    for (const type of noteTypes) await this.putLookBack(type);
  }

  private putNoteBack(note: NoteInfo, now: NoteInfo): unknown[] {
    const [{ fields, tags }, notes] = [textOf(note), [note.noteId]];
    const extra = lackedBy(tags, now.tags);
    return [
      holdsFields(now, fields) ||
        this.anki.call('updateNoteFields', { note: { id: note.noteId, fields } }),
      extra.length > 0 && this.anki.call('removeTags', { notes, tags: extra.join(' ') }),
      sameTags(tags, now.tags) || this.anki.call('addTags', { notes, tags: tags.join(' ') }),
    ];
  }

  private async putLookBack(type: NoteType): Promise<void> {
    const now = (await this.types.all()).find(({ id }) => id === type.id) ?? type;
    if (now.fields.length + now.templates.length > type.fields.length + type.templates.length) {
      currentJob().tell?.({ fullSyncRequired: true });
      currentJob().warn(
        `The package added fields or templates to "${now.name}". An undo leaves them.`,
      );
    }
    if (type.fields.some((field) => !now.fields.includes(field))) return;
    for (const look of [{ css: type.css }, { templates: templatesOf(type) }]) {
      if (!hasLook(now, look)) await setLook(this.anki, now.name, look);
    }
  }

  private async additionsSince(before: PackageImport['before']): Promise<Change[]> {
    const [noteIds, tree, files] = await Promise.all([
      this.notes.find('deck:*'),
      this.decks.tree(),
      this.media.names(),
    ]);
    const notes = [...(await this.notes.read(newIn(noteIds, before.noteIds))).values()];
    const deckOf = await this.cards.deckNames(notes.flatMap(({ cards }) => cards.slice(0, 1)));
    const oldDecks = new Set(before.decks);
    const decks = tree.all.filter(({ name }) => !oldDecks.has(name));
    return [
      ...decks.map(({ id, name }): Change => ({
        kind: 'deck',
        before: null,
        after: { name },
        deckId: id,
      })),
      ...newIn(files, before.media).map((name): Change => ({
        kind: 'media',
        name,
        before: null,
        after: UNREAD,
      })),
      ...notes.map((note): Change => {
        const after = { ...textOf(note), deck: deckOf.get(note.cards[0] ?? 0) ?? '' };
        return { kind: 'noteAddition', noteId: note.noteId, before: null, after, twins: [] };
      }),
    ];
  }
}

export class EnginePackageWriter extends PackageWriter {
  override send(changes: PackageImport[]): Promise<unknown>[] {
    return changes.map(({ file: path }) => this.anki.call('engine.importPackage', { path }));
  }
}

function newIn<T>(now: T[], before: T[]): T[] {
  const known = new Set(before);
  return now.filter((item) => !known.has(item));
}
