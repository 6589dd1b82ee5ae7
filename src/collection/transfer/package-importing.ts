import { Injectable } from '@nestjs/common';
import { abbreviate } from '@/content/clip';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { batchOutcome } from '../batch-outcome';
import { MediaReader } from '../media/media-reader';
import { NoteTypeReader } from '../note-types/note-type-reader';
import { NoteReader } from '../notes/note-reader';
import { CollectionFile } from '../packages/collection-file';
import type { PackagedNote } from '../packages/package-reader';
import { ShownTexts } from '../shown-texts';
import type { Report } from '../write/report';
import { WriteRoad } from '../write/write-road';
import { type Imported, type ImportRequest, SAMPLE_LENGTH, SAMPLES } from './import-request';
import type { PackagePlan } from './package-planner';

const FOR_TEXT_ONLY = [
  'deckName',
  'modelName',
  'columns',
  'header',
  'separator',
  'encoding',
  'sheet',
  'tags',
] as const;
const LISTED = 20;

type Sample = Imported['samples'][number];

@Injectable()
export class PackageImporting {
  constructor(
    private readonly file: CollectionFile,
    private readonly notes: NoteReader,
    private readonly types: NoteTypeReader,
    private readonly media: MediaReader,
    private readonly shown: ShownTexts,
    private readonly road: WriteRoad,
  ) {}

  async import(path: string, request: ImportRequest): Promise<Imported> {
    const stray = FOR_TEXT_ONLY.find((name) => request[name] !== undefined);
    if (stray || request.onDuplicate === 'add') {
      throw invalid(
        `A package brings its own decks, note types and tags, and Anki adds no note twice, so it takes no ${stray ?? 'onDuplicate: add'}.`,
        'Import it as it is. changeDeck and addTags can follow.',
      );
    }
    const [{ withPackage }, { planPackage }] = await Promise.all([
      import('../packages/package-reader.js'),
      import('./package-planner.js'),
    ]);
    const readers = {
      file: this.file,
      notes: this.notes,
      types: this.types,
      media: this.media,
      shown: this.shown,
    };
    const options = { path, update: request.onDuplicate === 'update', dryRun: request.dryRun };
    return withPackage(path, (open) =>
      this.file.inSharedFolder(async (folder) => {
        const plan = (): Promise<PackagePlan> => planPackage(readers, { ...options, open, folder });
        return resultOf(await this.road.run(plan, request), open.notes.length);
      }),
    );
  }
}

function resultOf(report: Report<PackagePlan>, total: number): Imported {
  const { addition, added, updates, refused, differing, changes } = report.plan;
  const edits = new Set(updates.flatMap(({ changes }) => changes));
  if (report.failureOf(changes.filter((change) => !edits.has(change)))) report.requireAll();

  const outcomes = updates.map(({ note, changes }) => ({
    note,
    failure: report.failureOf(changes),
  }));
  const updated = outcomes.filter(({ failure }) => !failure).map(({ note }) => note);
  const problems = [...refused, ...outcomes].flatMap(({ note, failure }) =>
    failure ? { line: note.line, reason: failure.explanation } : [],
  );
  const seen = addition && !report.dryRun ? report.outcomeOf(addition) : undefined;
  const created: Sample[] = Array.isArray(seen)
    ? seen
        .filter((change) => change.kind === 'noteAddition')
        .map(({ after: { deck, noteType, fields, tags } }) => ({
          ...{ deck, modelName: noteType, fields, tags },
        }))
    : added.map((note) => ({ deck: note.deck, ...textOf(note) }));
  if (differing.length > 0) {
    currentJob().warn(
      `Skipped, though the package has other text or more tags for them: ${counted(differing.length, 'note')}. Pass onDuplicate: "update" to change them.`,
    );
  }

  const written = { created: created.length, updated: updated.length };
  const failed = problems.length;
  const skipped = total - written.created - written.updated - failed;
  return {
    ...batchOutcome('note', { written, left: { skipped }, failed, dryRun: report.dryRun }),
    ...{ ...written, skipped, failed, problems: problems.slice(0, LISTED) },
    detected: { type: 'apkg', decks: unique(created.map(({ deck }) => deck)).slice(0, LISTED) },
    samples: [...created.slice(0, SAMPLES), ...updated.slice(0, SAMPLES).map(textOf)]
      .slice(0, SAMPLES)
      .map(shortened),
  };
}

function textOf({ fields, tags }: PackagedNote): Sample {
  return { fields: Object.fromEntries(fields), tags };
}

function shortened(sample: Sample): Sample {
  const fields = Object.entries(sample.fields).map(
    ([name, text]) => [name, abbreviate(text, SAMPLE_LENGTH)] as const,
  );
  return { ...sample, fields: Object.fromEntries(fields) };
}
