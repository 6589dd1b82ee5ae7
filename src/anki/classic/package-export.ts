import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { groupBy } from '@/core/lists';
import type { AnkiClient } from '../client/client';
import { writeForExport } from '../packages/archive-writer';
import { ankiIsElsewhere, type CollectionFile, inScratchFolder } from '../packages/collection-file';
import { withDatabase } from '../packages/database';
import { DEFAULT_PRESET, neutralDeck, type StoredDeck } from '../packages/decks';
import { copyNotes } from '../packages/export-database';
import { describeCollection } from '../packages/note-database';
import type { ExportRequest } from '../ports/notes';

/**
 * Writes a package from a copy of the collection. AnkiConnect's
 * `exportPackage` is not used: before Anki 26.09 it leaves out flags and cards in filtered decks,
 * and renames note types in Anki's cache, so that adding a note fails afterwards.
 */
export function exportFromFile(
  anki: AnkiClient,
  file: CollectionFile,
  { path, noteIds, withScheduling }: ExportRequest,
): Promise<void> {
  return inScratchFolder(tmpdir(), async (folder) => {
    const database = join(folder, 'package');
    const copied = await file.read((copy) => copyNotes(copy, database, noteIds, withScheduling));
    if (!copied || !(await file.isOpen())) throw ankiIsElsewhere();

    const users = withScheduling ? groupBy(copied.decks, ({ presetId }) => presetId).values() : [];
    const [noteTypes, mediaFolder, presets] = await Promise.all([
      anki.call('findModelsById', { modelIds: copied.noteTypeIds }),
      file.mediaFolder(),
      Promise.all(
        [...users].map(([deck]) => anki.call('getDeckConfig', { deck: deck?.name ?? '' })),
      ),
    ]);
    const deckShape = (deck: StoredDeck): object => ({
      ...neutralDeck(deck),
      ...(withScheduling && { conf: deck.presetId ?? DEFAULT_PRESET, ...deck.ownOptions }),
    });
    withDatabase(database, (open) =>
      describeCollection(open, copied, {
        noteTypes,
        deckShape,
        presets: presets.filter((preset) => preset !== false),
      }),
    );

    // A file that only templates use begins with an underscore.
    const templates = JSON.stringify(noteTypes);
    const isUsed = (name: string): boolean =>
      copied.files.has(name) ||
      (name.startsWith('_') && [name, encodeURI(name)].some((form) => templates.includes(form)));
    const media = (await readdir(mediaFolder, { withFileTypes: true }))
      .filter((entry) => !entry.isDirectory() && isUsed(entry.name.normalize()))
      .map(({ name }) => ({
        name: name.normalize(),
        open: () => Promise.resolve(createReadStream(join(mediaFolder, name))),
      }));
    await writeForExport(path, database, media);
  });
}
