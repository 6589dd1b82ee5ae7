import { Injectable } from '@nestjs/common';
import { cardsOfNote, type SampleCard } from '@/content/card-preview';
import { Failure } from '@/core/failure';
import { groupBy, sum } from '@/core/lists';
import { type BatchOutcome, batchOutcome } from '../batch-outcome';
import { MediaIntake } from '../media/media-intake';
import { ShownTexts } from '../shown-texts';
import type { Report } from '../write/report';
import { WriteRoad } from '../write/write-road';
import {
  type AdditionPlan,
  AdditionPlanner,
  type AdditionRequest,
  type Intent,
  type NewNote,
} from './addition-planner';
import { loadAttachments } from './attachments';
import { samplesOf } from './samples';

/** A larger batch lists only its exceptions. */
const LISTED_IN_FULL = 100;

interface Target {
  deckName: string;
  modelName: string;
  converted?: string[];
  cardsAdded: number;
  samples?: SampleCard[];
}

interface ItemResult {
  index: number;
  status: 'created' | 'skipped' | 'failed';
  noteId?: number;
  reason?: string;
  duplicateOf?: number;
  error?: string;
}

interface BatchResult extends BatchOutcome, Target {
  totalRequested: number;
  created: number;
  skipped: number;
  failed: number;
  results: ItemResult[];
  noteIds?: number[];
}

@Injectable()
export class NoteAdding {
  constructor(
    private readonly planner: AdditionPlanner,
    private readonly intake: MediaIntake,
    private readonly shown: ShownTexts,
    private readonly road: WriteRoad,
  ) {}

  async addOne({
    fields,
    media,
    ...request
  }: Omit<AdditionRequest, 'notes'> & NewNote): Promise<
    Target & { noteId: number | null; cardIds: number[] }
  > {
    const report = await this.run({ ...request, notes: [{ fields, media }] });
    const { deckName, modelName, converted, intents } = report.plan;
    const intent = intents[0] as Intent;
    if (intent instanceof Failure) throw intent;
    if ('duplicateOf' in intent) {
      throw new Failure(
        'duplicate',
        `Note ${intent.duplicateOf as number} already has this first field.`,
        'Edit that note, or pass allowDuplicate: true.',
      );
    }
    const note = report.dryRun ? { noteId: null, cardIds: [] } : report.confirmed(intent);
    return { ...note, deckName, modelName, converted, ...cardsIn(report) };
  }

  async addMany(request: AdditionRequest): Promise<BatchResult> {
    const report = await this.run(request);
    const { deckName, modelName, converted, intents } = report.plan;
    const all = intents.map((intent, index) => ({ index, ...resultOf(intent, report) }));
    const count = (status: ItemResult['status']): number =>
      all.filter((result) => result.status === status).length;
    const listing =
      all.length > LISTED_IN_FULL
        ? {
            results: exceptionsIn(all),
            noteIds: all.flatMap(({ noteId }) => noteId ?? []),
          }
        : { results: all };
    return {
      ...batchOutcome('note', {
        written: { added: count('created') },
        left: { 'skipped as duplicates': count('skipped') },
        failed: count('failed'),
        dryRun: report.dryRun,
      }),
      deckName,
      modelName,
      converted,
      totalRequested: all.length,
      created: count('created'),
      skipped: count('skipped'),
      failed: count('failed'),
      ...cardsIn(report),
      ...listing,
    };
  }

  private run(request: AdditionRequest): Promise<Report<AdditionPlan>> {
    return this.intake.using(async (load) => {
      const attachments = await Promise.all(
        request.notes.map(({ media = [] }) => loadAttachments(media, load)),
      );
      const report = await this.road.run(() => this.planner.plan(request, attachments), request);
      this.shown.rememberWritten(report);
      return report;
    });
  }
}

/** How many cards were made. A dry run works that out, and shows a few. */
function cardsIn(report: Report<AdditionPlan>): Pick<Target, 'cardsAdded' | 'samples'> {
  const { added, changes } = report.plan;
  if (report.dryRun) {
    const cardsAdded = sum(added.map((note) => cardsOfNote(note, note.type).length));
    return { cardsAdded, samples: samplesOf(added) };
  }
  const outcomes = changes
    .filter((change) => change.kind === 'noteAddition')
    .map((change) => report.outcomeOf(change));
  return {
    cardsAdded: sum(outcomes.map((seen) => (seen instanceof Failure ? 0 : seen.cardIds.length))),
  };
}

/** Failures come first, since a long list loses its end. An error is spelt out once. */
function exceptionsIn(all: ItemResult[]): ItemResult[] {
  const failures = [
    ...groupBy(
      all.filter(({ error }) => error),
      ({ error }) => error,
    ).values(),
  ];
  return [
    ...failures.flatMap((alike) => alike.slice(0, 1)),
    ...failures.flatMap(([first, ...rest]) =>
      rest.map((result) => ({ ...result, error: `As item ${first?.index}.` })),
    ),
    ...all.filter(({ status }) => status === 'skipped'),
  ];
}

function resultOf(intent: Intent, report: Report<AdditionPlan>): Omit<ItemResult, 'index'> {
  if (intent instanceof Failure && intent.code === 'duplicate')
    return { status: 'skipped', reason: 'duplicate' };
  if (intent instanceof Failure) return { status: 'failed', error: intent.explanation };
  if ('duplicateOf' in intent) {
    const { duplicateOf } = intent;
    if (typeof duplicateOf === 'number')
      return { status: 'skipped', reason: 'duplicate', duplicateOf };
    const earlier = resultOf(duplicateOf, report);
    const reason = `duplicate of item ${report.plan.intents.indexOf(duplicateOf)}`;
    return earlier.error ? earlier : { status: 'skipped', reason, duplicateOf: earlier.noteId };
  }
  if (report.dryRun) return { status: 'created' };
  const outcome = report.outcomeOf(intent);
  return outcome instanceof Failure
    ? resultOf(outcome, report)
    : { status: 'created', noteId: outcome.noteId };
}
