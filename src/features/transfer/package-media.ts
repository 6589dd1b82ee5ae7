import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { PackagedFile } from '@/anki/packages/archive-writer';
import { type MatchedFile, matchFile } from '@/anki/packages/media-matching';
import type { PackagedNote } from '@/anki/packages/package-reader';
import { unique } from '@/core/lists';
import { hashOfFile } from '@/core/spool';
import type { MediaChange } from '@/features/media/media.change';
import { filesIn, withFilesRenamed } from '@/text/media-names';

/** A package's files, under the names that they have or will get in the collection. */
export class PackageMedia {
  private constructor(
    private readonly files: PackagedFile[],
    /** By its name in the package, each file that a note names. */
    private readonly matches: Map<string, MatchedFile>,
    /** The new files that Anki's importer would not bring, by their new names. */
    private readonly toStore: Map<string, MatchedFile>,
  ) {}

  /**
   * An importer brings files only for the notes that it adds, and the older one misses a name that
   * is escaped in a field. The others are stored one by one.
   */
  static async match(
    files: PackagedFile[],
    { notes, toUpdate }: Record<'notes' | 'toUpdate', PackagedNote[]>,
    mediaFolder: string,
  ): Promise<PackageMedia> {
    const [named, forUpdates] = [new Set(namesIn(notes)), new Set(namesIn(toUpdate))];
    const [matches, toStore] = [new Map<string, MatchedFile>(), new Map<string, MatchedFile>()];
    for (const file of files.filter(({ name }) => named.has(name))) {
      const mustStore = forUpdates.has(file.name) || file.name.includes('&');
      const match = await matchFile(file, mediaFolder, mustStore);
      matches.set(file.name, match);
      if (mustStore && !match.exists) toStore.set(match.name, match);
    }
    return new PackageMedia(files, matches, toStore);
  }

  /** The note with its files' new names. The methods below take such notes. */
  renamedIn(note: PackagedNote): PackagedNote {
    const newName = (name: string): string => this.matches.get(name)?.name ?? name;
    const fields = [...note.fields].map(
      ([field, text]) => [field, withFilesRenamed(text, newName)] as const,
    );
    return { ...note, fields: new Map(fields) };
  }

  /** The files for Anki's importer, which takes those that the notes and templates use. */
  forImporter(): PackagedFile[] {
    return this.files.flatMap((file) => {
      const match = this.matches.get(file.name);
      return match?.exists || this.toStore.has(match?.name ?? '') ? [] : (match ?? file);
    });
  }

  needsStoring(note: PackagedNote): boolean {
    return namesIn([note]).some((name) => this.toStore.has(name));
  }

  /** Unpacks into `folder` the files that these notes need stored. */
  async planStoring(notes: PackagedNote[], folder: string): Promise<MediaChange[]> {
    const changes: MediaChange[] = [];
    for (const match of namesIn(notes).flatMap((name) => this.toStore.get(name) ?? [])) {
      const file = join(folder, randomUUID());
      await pipeline(await match.open(), createWriteStream(file));
      const after = { file, hash: await hashOfFile(file), size: (await stat(file)).size };
      changes.push({ kind: 'media', name: match.name, before: null, after });
    }
    return changes;
  }
}

function namesIn(notes: PackagedNote[]): string[] {
  return unique(notes.flatMap(({ fields }) => [...fields.values()].flatMap(filesIn)));
}
