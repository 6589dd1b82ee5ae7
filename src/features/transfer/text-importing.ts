import { Injectable } from '@nestjs/common';
import { NoteTypePort } from '@/anki/ports/note-types';
import { ShownTexts } from '@/changes/shown-texts';
import { WriteRunner } from '@/changes/write-runner';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { MediaIntake } from '@/features/media/media-intake';
import { Formatter } from '@/features/notes/formatter';
import { rememberWritten } from '@/features/notes/written-texts';
import { type ParseOptions, MARKDOWN_FORMS, type ParsedFile } from '@/text/note-files/parsed';
import { ImportPlanner } from './import-planner';
import { importResult } from './import-result';
import type { FileType, Imported, ImportRequest } from './note-import.schemas';

type TextFileType = Exclude<FileType, 'apkg'>;

/** Imports every kind of file but a package. */
@Injectable()
export class TextImporting {
  constructor(
    private readonly types: NoteTypePort,
    private readonly planner: ImportPlanner,
    private readonly intake: MediaIntake,
    private readonly shownTexts: ShownTexts,
    private readonly runner: WriteRunner,
  ) {}

  async import(
    source: string | Buffer,
    type: TextFileType | undefined,
    request: ImportRequest,
  ): Promise<Imported> {
    const [types, namedType] = await Promise.all([
      this.types.all(),
      request.modelName === undefined ? undefined : this.types.get(request.modelName),
    ]);
    const fieldNames = unique((namedType ? [namedType] : types).flatMap(({ fields }) => fields));
    const parsed = await parse(source, type, { ...request, fieldNames, hasType: !!namedType });
    if (parsed.rows.length === 0) throw noNotesError(parsed);
    for (const warning of parsed.warnings ?? []) currentJob().warn(warning);

    const format = request.format ?? parsed.format ?? 'auto';
    const formatter = await Formatter.of(format);
    const onDuplicate = request.onDuplicate ?? parsed.anki?.onDuplicate ?? 'skip';
    const file = { parsed, request, types, namedType, onDuplicate, format, formatter };
    const report = await this.intake.using((load) =>
      this.runner.run(() => this.planner.plan({ ...file, load }), request),
    );
    rememberWritten(report, this.shownTexts);
    return { ...importResult(report, parsed), converted: formatter.converted };
  }
}

async function parse(
  source: string | Buffer,
  type: TextFileType | undefined,
  hints: ParseOptions & ImportRequest,
): Promise<ParsedFile> {
  if (type === 'xlsx') {
    const { parseXlsx } = await import('@/text/note-files/xlsx.js');
    return parseXlsx(Buffer.from(source), hints);
  }
  if (hints.sheet !== undefined) throw invalid('Only an .xlsx file has sheets.');
  const { decodeText, parseNotes } = await import('@/text/note-files/parse.js');
  if (typeof source === 'string') return parseNotes(source, type, hints);
  const { text, encoding } = decodeText(source, hints.path ?? '', hints.encoding);
  const parsed = parseNotes(text, type, hints);
  return { ...parsed, detected: { ...parsed.detected, encoding } };
}

function noNotesError({ problems: [problem], detected }: ParsedFile): Error {
  const forms =
    detected.type === 'markdown'
      ? MARKDOWN_FORMS
      : 'Check type, and see the guide on formats in ankiStatus.';
  return invalid(
    `No note was found in this ${String(detected.type)} text.`,
    problem ? `Line ${problem.line}: ${problem.reason} ${forms}` : forms,
  );
}
