import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { filesIn } from '@/content/media-names';
import { CardReader } from '../../cards/card-reader';
import { DeckReader } from '../../decks/deck-reader';
import { DeckSettings } from '../../decks/deck-settings';
import { lineageOf } from '../../decks/deck-tree';
import { MediaReader } from '../../media/media-reader';
import { UNREAD } from '../../media/spool';
import { NoteReader, textOf } from '../../notes/note-reader';
import type { Change, PackageImport } from '../change';
import { halfway, type Reply, type Writer } from '../writer';

/** Files that belong to templates and formulas. No field names them. */
const STATIC_FILE = /^(_|latex-)/;

/** Imports a package that was cut down to new notes, and so overwrites nothing. */
@Injectable()
export class PackageWriter implements Writer<PackageImport> {
  readonly pace = { first: 1, label: 'Importing' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly notes: NoteReader,
    private readonly cards: CardReader,
    private readonly decks: DeckReader,
    private readonly settings: DeckSettings,
    private readonly media: MediaReader,
  ) {}

  send(changes: PackageImport[]): Promise<unknown>[] {
    return changes.map(async ({ file: path, presets = [] }) => {
      await this.anki.call('importPackage', { path });
      const assigned = presets.map(({ deck, presetId }) =>
        this.settings.setPreset([deck], presetId),
      );
      await halfway(Promise.all(assigned));
    });
  }

  async readBack(
    changes: PackageImport[],
    replies: Promise<Reply[]>,
  ): Promise<(Change[] | undefined)[]> {
    await replies;
    return Promise.all(changes.map((change) => this.additionsOf(change)));
  }

  settle(_: PackageImport, seen: Change[]): Change[] {
    return seen;
  }

  /** The imported notes, with the new decks and files that they use. What else is new is the user's. */
  private async additionsOf({
    expectedNoteIds,
    before,
  }: PackageImport): Promise<Change[] | undefined> {
    const [found, tree, files] = await Promise.all([
      this.notes.read(expectedNoteIds),
      this.decks.tree(),
      this.media.names(),
    ]);
    if (found.size === 0) return undefined;
    const notes = [...found.values()].map((note) => ({ ...note, text: textOf(note) }));
    const deckOf = await this.cards.deckNames(notes.flatMap(({ cards }) => cards));
    const usedDecks = new Set([...new Set(deckOf.values())].flatMap(lineageOf));
    const usedFiles = new Set(
      notes.flatMap(({ text }) => Object.values(text.fields).flatMap(filesIn)),
    );
    const [oldDecks, oldFiles] = [new Set(before.decks), new Set(before.media)];
    return [
      ...tree.all
        .filter(({ name }) => !oldDecks.has(name) && usedDecks.has(name))
        .map(({ id, name }): Change => ({
          kind: 'deck',
          before: null,
          after: { name },
          deckId: id,
        })),
      ...files
        .filter((name) => !oldFiles.has(name) && (usedFiles.has(name) || STATIC_FILE.test(name)))
        .map((name): Change => ({ kind: 'media', name, before: null, after: UNREAD })),
      ...notes.map(({ noteId, cards, text }): Change => {
        const after = { ...text, deck: deckOf.get(cards[0] ?? 0) ?? '' };
        return { kind: 'noteAddition', noteId, before: null, after, twins: [] };
      }),
    ];
  }
}
