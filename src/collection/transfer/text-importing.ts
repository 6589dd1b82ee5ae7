import { Injectable } from '@nestjs/common';
import { type Hints, MARKDOWN_FORMS, type Parsed } from '@/content/note-files/parsed';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { MediaIntake } from '../media/media-intake';
import { NoteTypeReader } from '../note-types/note-type-reader';
import { Formatter } from '../notes/formatter';
import { ShownTexts } from '../shown-texts';
import { WriteRoad } from '../write/write-road';
import { ImportPlanner } from './import-planner';
import type { FileType, Imported, ImportRequest } from './import-request';
import { importResult } from './import-result';

type TextFileType = Exclude<FileType, 'apkg'>;

/** Imports every kind of file but a package. */
@Injectable()
export class TextImporting {
  constructor(
    private readonly types: NoteTypeReader,
    private readonly planner: ImportPlanner,
    private readonly intake: MediaIntake,
    private readonly shown: ShownTexts,
    private readonly road: WriteRoad,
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
    if (parsed.rows.length === 0) throw noNoteIn(parsed);
    for (const warning of parsed.warnings ?? []) currentJob().warn(warning);

    const format = request.format ?? parsed.format ?? 'auto';
    const formatter = await Formatter.of(format);
    const onDuplicate = request.onDuplicate ?? parsed.anki?.onDuplicate ?? 'skip';
    const file = { parsed, request, types, namedType, onDuplicate, format, formatter };
    const report = await this.intake.using((load) =>
      this.road.run(() => this.planner.plan({ ...file, load }), request),
    );
    this.shown.rememberWritten(report);
    return { ...importResult(report, parsed), converted: formatter.converted };
  }
}

async function parse(
  source: string | Buffer,
  type: TextFileType | undefined,
  hints: Hints & ImportRequest,
): Promise<Parsed> {
  if (type === 'xlsx') {
    const { parseXlsx } = await import('../../content/note-files/xlsx.js');
    return parseXlsx(Buffer.from(source), hints);
  }
  if (hints.sheet !== undefined) throw invalid('Only an .xlsx file has sheets.');
  const { decodeText, parseNotes } = await import('../../content/note-files/parse.js');
  if (typeof source === 'string') return parseNotes(source, type, hints);
  const { text, encoding } = decodeText(source, hints.path ?? '', hints.encoding);
  const parsed = parseNotes(text, type, hints);
  return { ...parsed, detected: { ...parsed.detected, encoding } };
}

function noNoteIn({ problems: [problem], detected }: Parsed): Error {
  const forms =
    detected.type === 'markdown'
      ? MARKDOWN_FORMS
      : 'Check type, and see the guide on formats in ankiStatus.';
  return invalid(
    `No note was found in this ${String(detected.type)} text.`,
    problem ? `Line ${problem.line}: ${problem.reason} ${forms}` : forms,
  );
}
