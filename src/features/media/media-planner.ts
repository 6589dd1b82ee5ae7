import { Injectable } from '@nestjs/common';
import { MediaPort } from '@/anki/ports/media';
import { inChunks } from '@/core/chunks';
import { Failure } from '@/core/failure';
import { unique } from '@/core/lists';
import { withHash } from '@/text/media-names';
import type { IncomingFile } from './media-intake';
import type { MediaChange } from './media.change';

/** A file's name in Anki, and the change that stores it. There is no change if Anki already has it. */
export interface Placement {
  name: string;
  change?: MediaChange;
}

export type Placements = (file: IncomingFile) => Placement;

/** Names new files so that none replaces another. A field needs the name before anything is stored. */
@Injectable()
export class MediaPlanner {
  constructor(private readonly media: MediaPort) {}

  async place(files: readonly IncomingFile[]): Promise<Placements> {
    const choicesFor = ({ name, content }: IncomingFile): string[] => [
      name,
      withHash(name, content.hash),
    ];
    const hashes = new Map(
      await inChunks(
        unique(files.flatMap(choicesFor)),
        { first: 20, label: 'Checking media' },
        (names) =>
          Promise.all(names.map(async (name) => [name, await this.media.hash(name)] as const)),
      ),
    );

    const changes = new Map<string, MediaChange>();
    const placements = new Map<IncomingFile, Placement>();
    for (const file of files) {
      const { hash } = file.content;
      const choices = choicesFor(file);
      const name =
        choices.find((choice) => hashes.get(choice) === hash) ??
        choices.find((choice) => !hashes.get(choice));
      if (name === undefined)
        throw new Failure(
          'conflict',
          `Other files are named ${choices.join(' and ')}.`,
          'Choose another filename.',
        );
      if (!hashes.get(name))
        changes.set(name, { kind: 'media', name, before: null, after: file.content });
      hashes.set(name, hash);
      placements.set(file, { name, change: changes.get(name) });
    }
    return (file) => placements.get(file) as Placement;
  }
}
