import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { DeckPort } from '@/anki/ports/decks';
import { NotePort } from '@/anki/ports/notes';
import { Failure, invalid, messageOf } from '@/core/failure';
import { ifMissing, renameWhenFree } from '@/core/files';
import { UserFiles } from '@/features/files/user-files';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { Selector } from '@/features/selection/selector';
import { inDecks } from '@/text/search';
import { CsvExport } from './csv-export';

export const exportNotesInput = {
  path: param.name,
  deck: param.name.optional(),
  query: z.string().optional().describe('Anki search. Give it or deck'),
  withScheduling: param.flag,
  overwrite: param.flag,
};
export const exportNotesOutput = { path: out.text, count: out.number, bytes: out.number };

@Injectable()
export class NoteExport {
  constructor(
    private readonly notes: NotePort,
    private readonly selector: Selector,
    private readonly csv: CsvExport,
    private readonly decks: DeckPort,
    private readonly files: UserFiles,
  ) {}

  async export(
    request: InputOf<typeof exportNotesInput>,
  ): Promise<OutputOf<typeof exportNotesOutput>> {
    const { deck, query, withScheduling = false, overwrite } = request;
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

    // Written to a temporary file first, so that a failure leaves no partial file and keeps the old one.
    const draft = join(dirname(path), `.${randomUUID()}${ending}`);
    try {
      if (ending === '.csv') await this.csv.write(draft, noteIds, tree);
      else await this.notes.exportPackage({ path: draft, noteIds, withScheduling });
      const { size } = (await stat(draft).catch(ifMissing)) ?? {};
      if (!size)
        throw new Failure(
          'ankiError',
          "Anki wrote the package on its own computer, which is not the server's.",
        );
      refuseTaken();
      await renameWhenFree(draft, path);
      return { path, count: noteIds.length, bytes: size };
    } catch (error) {
      throw error instanceof Failure
        ? error
        : invalid(`${path} cannot be written: ${messageOf(error)}`);
    } finally {
      await rm(draft, { force: true });
    }
  }
}
