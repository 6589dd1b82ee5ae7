import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import { batchOutcome } from '@/changes/batch-outcome';
import type { Report } from '@/changes/report';
import { ShownTexts } from '@/changes/shown-texts';
import { WriteRunner } from '@/changes/write-runner';
import { Failure } from '@/core/failure';
import { groupBy, sum } from '@/core/lists';
import { type Similarities, SimilarNotes } from '@/features/matching/similar-notes';
import { MediaIntake } from '@/features/media/media-intake';
import { CardReader } from '@/features/rendering/card-reader';
import type { InputOf, OutputOf } from '@/features/schemas';
import { cardsOfNote } from '@/text/card-preview';
import {
  type AdditionPlan,
  AdditionPlanner,
  type AdditionRequest,
  type PlannedNote,
} from './addition-planner';
import { loadAttachments } from './attachments';
import type { NoteAddition } from './note-addition.change';
import type {
  addNoteInput,
  addNoteOutput,
  addNotesOutput,
  itemResult,
} from './note-adding.schemas';
import { firstCardsOf } from './samples';
import { rememberWritten } from './written-texts';

/** The result of a larger batch lists only the failed, skipped and similar notes. */
const LISTED_IN_FULL = 100;

type BatchResult = OutputOf<typeof addNotesOutput>;
type ItemResult = z.output<typeof itemResult>;

@Injectable()
export class NoteAdding {
  constructor(
    private readonly planner: AdditionPlanner,
    private readonly intake: MediaIntake,
    private readonly shownTexts: ShownTexts,
    private readonly similarNotes: SimilarNotes,
    private readonly runner: WriteRunner,
    private readonly reader: CardReader,
  ) {}

  async addOne(request: InputOf<typeof addNoteInput>): Promise<OutputOf<typeof addNoteOutput>> {
    const { fields, media } = request;
    const { report, similar } = await this.run({ ...request, notes: [{ fields, media }] });
    const { deckName, modelName, converted, items } = report.plan;
    const item = items[0] as PlannedNote;
    if (item instanceof Failure) throw item;
    if ('duplicateOf' in item) {
      throw new Failure(
        'duplicate',
        `Note ${item.duplicateOf as number} already has this first field.`,
        'Edit that note, or pass allowDuplicate: true.',
      );
    }
    const note = report.dryRun ? { noteId: null, cardIds: [] } : report.confirmed(item);
    const cards = await countCards(report, this.reader);
    const similarity = { ...similar.of.get(item), hint: similar.hint };
    return { ...note, deckName, modelName, converted, ...cards, ...similarity };
  }

  async addMany(request: AdditionRequest): Promise<BatchResult> {
    const { report, similar } = await this.run(request);
    const { deckName, modelName, converted, items } = report.plan;
    const all = items.map((item, index) => ({
      index,
      ...resultOf(item, report),
      ...similar.of.get(item),
    }));
    const count = (status: ItemResult['status']): number =>
      all.filter((result) => result.status === status).length;
    const listing =
      all.length > LISTED_IN_FULL
        ? { results: listNotable(all), noteIds: all.flatMap(({ noteId }) => noteId ?? []) }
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
      ...(await countCards(report, this.reader)),
      ...listing,
      hint: similar.hint,
    };
  }

  private run(
    request: AdditionRequest,
  ): Promise<{ report: Report<AdditionPlan>; similar: Similarities<PlannedNote> }> {
    return this.intake.using(async (load) => {
      const attachments = await Promise.all(
        request.notes.map(({ media = [] }) => loadAttachments(media, load)),
      );
      const report = await this.runner.run(async () => {
        const plan = await this.planner.plan(request, attachments);
        const drafts = additionsOf(plan).map(
          (note) => [note, Object.values(note.after.fields)] as const,
        );
        return { ...plan, finishSearch: this.similarNotes.search<PlannedNote>(new Map(drafts)) };
      }, request);
      rememberWritten(report, this.shownTexts);
      const similar = await report.plan.finishSearch((note) => resultOf(note, report));
      return { report, similar };
    });
  }
}

function additionsOf({ changes }: AdditionPlan): NoteAddition[] {
  return changes.filter((change) => change.kind === 'noteAddition');
}

/** Counts the new cards. A dry run predicts the count, and adds samples. */
async function countCards(
  report: Report<AdditionPlan>,
  reader: CardReader,
): Promise<Pick<BatchResult, 'cardsAdded' | 'samples'>> {
  const { added } = report.plan;
  if (report.dryRun) {
    const cardsAdded = sum(added.map((note) => cardsOfNote(note, note.type).length));
    return { cardsAdded, samples: await reader.samples(firstCardsOf(added)) };
  }
  const outcomes = additionsOf(report.plan).map((change) => report.outcomeOf(change));
  const counts = outcomes.map((note) => (note instanceof Failure ? 0 : note.cardIds.length));
  return { cardsAdded: sum(counts) };
}

/** Failures come first, since a long result is cut at the end. Each error text is given once. */
function listNotable(all: ItemResult[]): ItemResult[] {
  const failed = all.filter(({ error }) => error);
  const failures = [...groupBy(failed, ({ error }) => error).values()];
  return [
    ...failures.flatMap((alike) => alike.slice(0, 1)),
    ...failures.flatMap(([first, ...rest]) =>
      rest.map((result) => ({ ...result, error: `As item ${first?.index}.` })),
    ),
    ...all.filter(({ status }) => status === 'skipped'),
    ...all.filter(({ similarTo }) => similarTo),
  ];
}

function resultOf(item: PlannedNote, report: Report<AdditionPlan>): Omit<ItemResult, 'index'> {
  if (item instanceof Failure && item.code === 'duplicate')
    return { status: 'skipped', reason: 'duplicate' };
  if (item instanceof Failure) return { status: 'failed', error: item.explanation };
  if ('duplicateOf' in item) {
    const { duplicateOf } = item;
    if (typeof duplicateOf === 'number')
      return { status: 'skipped', reason: 'duplicate', duplicateOf };
    const earlier = resultOf(duplicateOf, report);
    const reason = `duplicate of item ${report.plan.items.indexOf(duplicateOf)}`;
    return earlier.error ? earlier : { status: 'skipped', reason, duplicateOf: earlier.noteId };
  }
  if (report.dryRun) return { status: 'created' };
  const outcome = report.outcomeOf(item);
  return outcome instanceof Failure
    ? resultOf(outcome, report)
    : { status: 'created', noteId: outcome.noteId };
}
