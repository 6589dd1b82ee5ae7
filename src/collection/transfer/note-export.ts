import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, rm, stat } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { inDecks } from '@/content/search';
import { Failure, invalid, messageOf } from '@/core/failure';
import { ifMissing } from '@/core/files';
import { DeckReader } from '../decks/deck-reader';
import { UserFiles } from '../outside/user-files';
import { CollectionFile } from '../packages/collection-file';
import { Selector } from '../selector';
import { CsvExport } from './csv-export';

interface Request {
  deck?: string;
  query?: string;
  path: string;
  withScheduling?: boolean;
  overwrite?: boolean;
}

@Injectable()
export class NoteExport {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly selector: Selector,
    private readonly csv: CsvExport,
    private readonly decks: DeckReader,
    private readonly files: UserFiles,
    private readonly collection: CollectionFile,
  ) {}

  async export(request: Request): Promise<{ path: string; count: number; bytes: number }> {
    const { deck, query, withScheduling, overwrite } = request;
    if ((deck === undefined) === !query) throw invalid('Give either deck or query.');
    const path = await this.files.place(request.path);
    const ending = extname(path).toLowerCase();
    if (ending !== '.apkg' && ending !== '.csv') throw invalid('path must end in .apkg or .csv.');
    if (ending === '.csv' && withScheduling)
      throw invalid('Only an .apkg file can hold scheduling.');
    const refuseTaken = (): void => {
      if (overwrite || !existsSync(path)) return;
      throw new Failure(
        'conflict',
        `${path} exists.`,
        'Choose another name, or once the user agrees, pass overwrite: true.',
      );
    };
    refuseTaken();

    const tree = await this.decks.tree();
    const noteIds = await this.selector.noteIds({
      query: deck ? inDecks(tree.family(deck)) : query,
    });
    if (noteIds.length === 0) throw new Failure('notFound', 'There are no such notes to export.');

    // Written aside, so that a failure leaves neither half a file nor a gap where the old one was.
    const draft = join(dirname(path), `.${randomUUID()}${ending}`);
    try {
      if (ending === '.csv') await this.csv.write(draft, noteIds, tree);
      else await this.pack(draft, noteIds, withScheduling);
      const { size } = (await stat(draft).catch(ifMissing)) ?? {};
      if (!size)
        throw new Failure(
          'ankiError',
          "Anki wrote the package on its own computer, which is not the server's.",
        );
      refuseTaken();
      await rename(draft, path);
      return { path, count: noteIds.length, bytes: size };
    } catch (error) {
      throw error instanceof Failure
        ? error
        : invalid(`${path} cannot be written: ${messageOf(error)}`);
    } finally {
      await rm(draft, { force: true });
    }
  }

  private async pack(path: string, noteIds: number[], withScheduling = false): Promise<unknown> {
    const request = { path, noteIds, withScheduling };
    if (await this.capabilities.has('engine.exportPackage'))
      return this.anki.call('engine.exportPackage', request);
    const { exportFromFile } = await import('./package-export.js');
    return exportFromFile(this.anki, this.collection, request);
  }
}
