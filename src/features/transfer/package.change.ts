import { z } from 'zod';
import { ids, names } from '@/anki/client/actions/action';
import { noteInfo, type NoteInfo } from '@/anki/client/actions/replies';
import { asHalfMade, callForEach } from '@/anki/ports/batch';
import { lineageOf } from '@/anki/ports/deck-tree';
import { fieldsOf, textOf } from '@/anki/ports/notes';
import type { Ports } from '@/anki/ports/port';
import type { Change, ChangeKind } from '@/changes/change';
import { onEverything } from '@/changes/dependencies';
import { unique } from '@/core/lists';
import { UNREAD } from '@/core/spool';
import { filesIn } from '@/text/media-names';

/** Files that belong to templates and formulas. No field names them. */
const STATIC_FILE = /^(_|latex-)/;

/** Anki decides what a package adds. Afterwards the journal holds the changes that were read back. */
const schema = z.object({
  kind: z.literal('package'),
  /** A package that holds only notes that are new. */
  file: z.string(),
  expectedNoteIds: ids,
  /** New decks that get a preset which the collection has already. */
  presets: z.array(z.object({ deck: z.string(), presetId: z.number() })).optional(),
  before: z.object({
    decks: names,
    media: names,
    /** What the import may have overwritten. Only entries of version 0.1 have any. */
    notes: z.array(noteInfo),
  }),
});

export type PackageImport = z.output<typeof schema>;

export const packageChange: ChangeKind<PackageImport, { additions: Change[] }> = {
  schema,
  label: 'Importing',
  chunkSize: 1,
  forcesFullSync: false,
  savesTypingFirst: true,
  dependencies: onEverything,
  journalFacts: null,
  check: null,

  apply: (changes, { anki, decks }) =>
    callForEach(changes, async ({ file: path, presets = [] }) => {
      await anki.call('importPackage', { path });
      await Promise.all(
        presets.map(({ deck, presetId }) => decks.setPreset([deck], presetId)),
      ).catch(asHalfMade);
    }),

  async readBack(changes, ports, { replies }) {
    await replies;
    return Promise.all(changes.map((change) => readAdditions(change, ports)));
  },

  complete: (_, { additions }) => additions,

  /** For an import that was never read back. Text that differs now may be the user's, so it takes `force`. */
  async undo(imports, undo, ports) {
    const added = await ports.notes.read(imports.flatMap(({ expectedNoteIds }) => expectedNoteIds));
    const edits = imports
      .flatMap(({ before }) => before.notes)
      .map((note): Change => {
        const { fields } = textOf(note);
        return { kind: 'fields', noteId: note.noteId, before: fields, after: fields };
      });
    await undo.reverse(
      [...edits, ...[...added.values()].map((note) => additionOf(note, ''))],
      ports,
    );
  },
};

/** The imported notes, with the new decks and files that they use. What else is new is the user's. */
async function readAdditions(
  { expectedNoteIds, before }: PackageImport,
  ports: Ports,
): Promise<{ additions: Change[] } | undefined> {
  const [found, tree, files] = await Promise.all([
    ports.notes.read(expectedNoteIds),
    ports.decks.tree(),
    ports.media.names(),
  ]);
  if (found.size === 0) return undefined;
  const notes = [...found.values()];
  const deckOf = await ports.cards.deckNames(notes.flatMap(({ cards }) => cards));
  const usedDecks = new Set(unique(deckOf.values()).flatMap(lineageOf));
  const usedFiles = new Set(notes.flatMap((note) => [...fieldsOf(note).values()].flatMap(filesIn)));
  const [oldDecks, oldFiles] = [new Set(before.decks), new Set(before.media)];
  const additions = [
    ...tree.all
      .filter(({ name }) => !oldDecks.has(name) && usedDecks.has(name))
      .map(({ id, name }): Change => ({ kind: 'deck', before: null, after: { name }, deckId: id })),
    ...files
      .filter((name) => !oldFiles.has(name) && (usedFiles.has(name) || STATIC_FILE.test(name)))
      .map((name): Change => ({ kind: 'media', name, before: null, after: UNREAD })),
    ...notes.map((note) => additionOf(note, deckOf.get(note.cards[0] ?? 0) ?? '')),
  ];
  return { additions };
}

function additionOf(note: NoteInfo, deck: string): Change {
  return {
    kind: 'noteAddition',
    noteId: note.noteId,
    before: null,
    after: { ...textOf(note), deck },
    twins: [],
  };
}
