import { Injectable } from '@nestjs/common';
import { abbreviate } from '@/content/clip';
import type { Parsed } from '@/content/note-files/parsed';
import type { TextType } from '@/content/note-files/parse';
import { lackedBy } from '@/content/tags';
import { attempt, Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { MediaIntake } from '../media/media-intake';
import { NoteTypeReader } from '../note-types/note-type-reader';
import {
  type AdditionPlan,
  AdditionPlanner,
  type Intent,
  type NewNote,
} from '../notes/addition-planner';
import { loadAttachments } from '../notes/attachments';
import { planEdit, planTags } from '../notes/edit-plans';
import { NoteReader, sameFields } from '../notes/note-reader';
import type { Change, NoteText } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { type Imported, type ImportRequest, SAMPLE_LENGTH, SAMPLES } from './import-request';

const LISTED_PROBLEMS = 50;

type LineNote = NewNote & { line: number; modelName: string };

/** What becomes of one row: the changes that it makes, none if it is skipped, or why it cannot be. */
type Fate = Change[] | Failure;

@Injectable()
export class TextImporting {
  constructor(
    private readonly types: NoteTypeReader,
    private readonly notes: NoteReader,
    private readonly planner: AdditionPlanner,
    private readonly intake: MediaIntake,
    private readonly road: WriteRoad,
  ) {}

  async import(
    source: string | Buffer,
    type: TextType | undefined,
    request: ImportRequest,
  ): Promise<Imported> {
    const { parsed, notes } = await this.read(source, type, request);
    const [first] = notes as [LineNote];
    const deckName =
      request.deckName ??
      parsed.deck ??
      (notes.every((note) => note.deckName) ? first.deckName : undefined);
    if (deckName === undefined)
      throw invalid('No deck is named for these notes.', 'Pass deckName.');
    if (
      request.deckName &&
      notes.some((note) => note.deckName && note.deckName !== request.deckName)
    ) {
      currentJob().warn(
        'Rows that name their own deck go there. To overrule them, pass columns with "skip" for it.',
      );
    }
    const addition = {
      ...request,
      ...{ deckName, modelName: first.modelName, notes },
      tags: [...(request.tags ?? []), ...(parsed.tags ?? [])],
      allowDuplicate: request.onDuplicate === 'add',
    };

    const report = await this.intake.using(async (load) => {
      const attachments = await Promise.all(
        notes.map(({ media = [] }) => loadAttachments(media, load)),
      );
      return this.road.run(
        async () => this.withUpdates(await this.planner.plan(addition, attachments), request),
        request,
      );
    });
    const { fates, intents, converted } = report.plan;
    const counts = { created: 0, updated: 0, skipped: 0 };
    const problems = [...parsed.problems];
    fates.forEach((fate, index) => {
      const failure = fate instanceof Failure ? fate : report.failureOf(fate);
      if (failure) problems.push({ line: notes[index]?.line ?? 0, reason: failure.explanation });
      else if ((fate as Change[]).length === 0) counts.skipped++;
      else counts[(fate as Change[])[0]?.kind === 'noteAddition' ? 'created' : 'updated']++;
    });
    const displaced = displacedRows(intents, request.onDuplicate === 'update');
    if (displaced.size > 0) {
      const lines = listSome([...displaced].map((index) => notes[index]?.line ?? 0));
      currentJob().warn(
        `Lines that have an earlier one's first field but other text or tags are skipped: ${lines}. onDuplicate "add" keeps them.`,
      );
    }
    return {
      success: problems.length === 0,
      ...counts,
      failed: problems.length,
      problems: problems.sort((a, b) => a.line - b.line).slice(0, LISTED_PROBLEMS),
      detected: parsed.detected,
      samples: intents
        .slice(0, 10 * SAMPLES)
        .flatMap((intent, index) => (displaced.has(index) ? [] : sampleOf(intent)))
        .slice(0, SAMPLES),
      converted,
    };
  }

  private async read(
    source: string | Buffer,
    type: TextType | undefined,
    request: ImportRequest,
  ): Promise<{ parsed: Parsed; notes: LineNote[] }> {
    const [{ decodeText, parseNotes }, { RowMapper }, types, named] = await Promise.all([
      import('../../content/note-files/parse.js'),
      import('./row-mapper.js'),
      this.types.all(),
      request.modelName === undefined ? undefined : this.types.get(request.modelName),
    ]);
    const { text, encoding } =
      typeof source === 'string'
        ? { text: source, encoding: undefined }
        : decodeText(source, request.path ?? '');
    const fieldNames = unique((named ? [named] : types).flatMap(({ fields }) => fields));
    const parsed = parseNotes(text, type, { ...request, fieldNames, hasType: !!named });
    parsed.detected.encoding = encoding;
    if (parsed.warning) currentJob().warn(parsed.warning);

    const chosen = named ?? (parsed.noteType ? await this.types.get(parsed.noteType) : undefined);
    const mapper = new RowMapper(types, chosen, parsed, request.path);
    const notes = parsed.rows.map((row) =>
      attempt(() => ({ ...mapper.noteOf(row), line: row.line })),
    );
    const unfit = notes.filter((note) => note instanceof Failure);
    // Where most rows do not fit, it is the columns that are misread, and the rest would be wrong too.
    if (unfit[0] && unfit.length * 2 > notes.length) throw unfit[0];
    if (notes.length === 0) {
      const [problem] = parsed.problems;
      const hint = problem
        ? `Line ${problem.line}: ${problem.reason}`
        : 'Check type, and see the guide on formats in ankiStatus.';
      throw invalid(`No note was found in this ${String(parsed.detected.type)} text.`, hint);
    }
    notes.forEach((note, index) => {
      if (note instanceof Failure)
        parsed.problems.push({ line: parsed.rows[index]?.line ?? 0, reason: note.explanation });
    });
    return { parsed, notes: notes.filter((note) => !(note instanceof Failure)) as LineNote[] };
  }

  private async withUpdates(
    plan: AdditionPlan,
    { onDuplicate }: ImportRequest,
  ): Promise<AdditionPlan & { fates: Fate[] }> {
    const existing = (intent: Intent): number[] =>
      onDuplicate === 'update' && 'duplicateOf' in intent && typeof intent.duplicateOf === 'number'
        ? [intent.duplicateOf]
        : [];
    const notes = await this.notes.read(unique(plan.intents.flatMap(existing)));
    const files: Change[] = [];
    const fates = plan.intents.map((intent): Fate => {
      if (intent instanceof Failure) return intent;
      if (!('duplicateOf' in intent)) return [intent];
      const note = notes.get(existing(intent)[0] ?? 0);
      if (!note) return [];
      notes.delete(note.noteId); // Of two rows for one note, the first counts.
      const { type, given, content, media } = intent.draft;
      const edit = attempt(() => [...planEdit(note, type, given), ...planTags(note, content.tags)]);
      if (!(edit instanceof Failure)) files.push(...media);
      return edit;
    });
    const edits = fates.flatMap((fate) => (fate instanceof Failure ? [] : fate));
    const ofKind = (wanted: Change['kind']): Change[] =>
      edits.filter(({ kind }) => kind === wanted);
    const changes = unique([...plan.changes, ...files, ...ofKind('fields'), ...ofKind('tags')]);
    const rows = fates.filter((fate) => !(fate instanceof Failure) && fate.length > 0).length;
    return {
      ...plan,
      summary: `Import ${counted(rows, 'note')} into ${plan.deckName}`,
      changes,
      fates,
    };
  }
}

/** The rows that lose to an earlier one for the same note, and say something else. */
function displacedRows(intents: Intent[], updates: boolean): Set<number> {
  const displaced = new Set<number>();
  const updated = new Map<number, NoteText>();
  intents.forEach((intent, index) => {
    if (!('duplicateOf' in intent)) return;
    const { duplicateOf: note, draft } = intent;
    if (typeof note === 'number' && updates && !updated.has(note)) updated.set(note, draft.content);
    const winner = typeof note === 'number' ? updated.get(note) : note.after;
    if (!winner) return;
    const { fields, tags } = draft.content;
    if (!sameFields(winner.fields, fields) || lackedBy(winner.tags, tags).length > 0)
      displaced.add(index);
  });
  return displaced;
}

function sampleOf(intent: Intent): Imported['samples'] {
  if (intent instanceof Failure) return [];
  const { deck, noteType, fields, tags } = 'draft' in intent ? intent.draft.content : intent.after;
  const filled = Object.entries(fields).flatMap(([name, text]) =>
    text ? [[name, abbreviate(text, SAMPLE_LENGTH)] as const] : [],
  );
  return [{ deck, modelName: noteType, fields: Object.fromEntries(filled), tags }];
}
