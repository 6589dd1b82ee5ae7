import { Injectable } from '@nestjs/common';
import { inChunks } from '@/anki/chunks';
import { withHash } from '@/content/media-names';
import { Failure } from '@/core/failure';
import { unique } from '@/core/lists';
import type { MediaChange } from '../write/change';
import type { IncomingFile } from './media-intake';
import { MediaReader } from './media-reader';

/** Where a file will be, and the change that puts it there unless it is there already. */
export interface Placement {
  name: string;
  change?: MediaChange;
}

export type Placements = (file: IncomingFile) => Placement;

/** Names new files so that none replaces another. A field needs the name before anything is stored. */
@Injectable()
export class MediaPlanner {
  constructor(private readonly media: MediaReader) {}

  async place(files: readonly IncomingFile[]): Promise<Placements> {
    const choicesFor = ({ name, content }: IncomingFile): string[] => [
      name,
      withHash(name, content.hash),
    ];
    const held = new Map(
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
        choices.find((choice) => held.get(choice) === hash) ??
        choices.find((choice) => !held.get(choice));
      if (name === undefined)
        throw new Failure(
          'conflict',
          `Other files are named ${choices.join(' and ')}.`,
          'Choose another filename.',
        );
      if (!held.get(name))
        changes.set(name, { kind: 'media', name, before: null, after: file.content });
      held.set(name, hash);
      placements.set(file, { name, change: changes.get(name) });
    }
    return (file) => placements.get(file) as Placement;
  }
}
