import { Injectable } from '@nestjs/common';
import { NoteTypePort } from '@/anki/ports/note-types';
import { ShownTexts } from '@/changes/shown-texts';
import { WriteRunner } from '@/changes/write-runner';
import { invalid } from '@/core/failure';
import { unique } from '@/core/lists';
import { MediaIntake } from '@/features/media/media-intake';
import { Formatter } from '@/features/notes/formatter';
import { rememberWritten } from '@/features/notes/written-texts';
import type { Imported, ImportRequest } from '../note-import.schemas';
import { FolderPlanner } from './folder-planner';
import { folderResult } from './folder-result';

/** Keeps a deck in step with a folder of Markdown files, which it only reads. */
@Injectable()
export class FolderImporting {
  constructor(
    private readonly types: NoteTypePort,
    private readonly planner: FolderPlanner,
    private readonly intake: MediaIntake,
    private readonly shownTexts: ShownTexts,
    private readonly runner: WriteRunner,
  ) {}

  async import(path: string, request: ImportRequest): Promise<Imported> {
    if ((request.type ?? 'markdown') !== 'markdown')
      throw invalid('Of a folder only the Markdown is read.', 'Import other files one by one.');
    const [{ readFolder }, types, namedType] = await Promise.all([
      import('./folder-reading.js'),
      this.types.all(),
      request.modelName === undefined ? undefined : this.types.get(request.modelName),
    ]);
    const fieldNames = unique((namedType ? [namedType] : types).flatMap(({ fields }) => fields));
    const folder = await readFolder(path, { ...request, fieldNames, hasType: !!namedType });

    const format = request.format ?? 'markdown';
    const formatter = await Formatter.of(format);
    const options = { request, folder: path, types, namedType, format, formatter };
    const report = await this.intake.using((load) =>
      this.runner.run(
        () => this.planner.plan(folder, { ...options, onDuplicate: 'update', load }),
        request,
      ),
    );
    rememberWritten(report, this.shownTexts);
    return { ...folderResult(report, folder), converted: formatter.converted };
  }
}
