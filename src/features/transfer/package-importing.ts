import { Injectable } from '@nestjs/common';
import { CollectionFile } from '@/anki/packages/collection-file';
import type { PackagedNote } from '@/anki/packages/package-reader';
import { MediaPort } from '@/anki/ports/media';
import { NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { batchOutcome } from '@/changes/batch-outcome';
import type { Report } from '@/changes/report';
import { ShownTexts } from '@/changes/shown-texts';
import { WriteRunner } from '@/changes/write-runner';
import { Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { abbreviate } from '@/text/clip';
import {
  type Imported,
  type ImportRequest,
  type Sample,
  SAMPLE_LENGTH,
  SAMPLES,
} from './note-import.schemas';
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

@Injectable()
export class PackageImporting {
  constructor(
    private readonly file: CollectionFile,
    private readonly notes: NotePort,
    private readonly types: NoteTypePort,
    private readonly media: MediaPort,
    private readonly shownTexts: ShownTexts,
    private readonly runner: WriteRunner,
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
      import('@/anki/packages/package-reader.js'),
      import('./package-planner.js'),
    ]);
    const { file, notes, types, media, shownTexts } = this;
    const readers = { file, notes, types, media, shownTexts };
    const options = { path, update: request.onDuplicate === 'update', dryRun: request.dryRun };
    return withPackage(path, (open) =>
      this.file.inSharedFolder(async (folder) => {
        const plan = (): Promise<PackagePlan> => planPackage(readers, { ...options, open, folder });
        return resultOf(await this.runner.run(plan, request), open.notes.length);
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
  const readBack = addition && !report.dryRun ? report.outcomeOf(addition) : undefined;
  const created: Sample[] =
    readBack && !(readBack instanceof Failure)
      ? readBack.additions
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
      .map(shortenSample),
  };
}

function textOf({ fields, tags }: PackagedNote): Sample {
  return { fields: Object.fromEntries(fields), tags };
}

function shortenSample(sample: Sample): Sample {
  const fields = Object.entries(sample.fields).map(
    ([name, text]) => [name, abbreviate(text, SAMPLE_LENGTH)] as const,
  );
  return { ...sample, fields: Object.fromEntries(fields) };
}
