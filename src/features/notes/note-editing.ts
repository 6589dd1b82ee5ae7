import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { MediaPort } from '@/anki/ports/media';
import { matchFields } from '@/anki/ports/note-checks';
import { NoteTypePort } from '@/anki/ports/note-types';
import { fieldsOf, NotePort } from '@/anki/ports/notes';
import { unknownIds } from '@/anki/ports/unknown-ids';
import { batchOutcome } from '@/changes/batch-outcome';
import type { Plan } from '@/changes/change';
import type { Report } from '@/changes/report';
import { noteTexts, ShownTexts } from '@/changes/shown-texts';
import { WriteRunner } from '@/changes/write-runner';
import { attempt, Failure, invalid } from '@/core/failure';
import { unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { MediaIntake } from '@/features/media/media-intake';
import { MediaPlanner } from '@/features/media/media-planner';
import type { MediaChange } from '@/features/media/media.change';
import { CardReader } from '@/features/rendering/card-reader';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { Selector } from '@/features/selection/selector';
import type { TagsChange } from '@/features/tags/tags.change';
import type { DraftCard } from '@/text/card-preview';
import { sameText } from '@/text/fields';
import { cleanTags } from '@/text/tags';
import { predictAddedCards } from './added-cards';
import { attach, type Attachment, filesIn, loadAttachments } from './attachments';
import { ClozeSupport } from './cloze-support';
import { planEdit, planTags } from './edit-plans';
import type { FieldsChange } from './fields.change';
import { Formatter } from './formatter';
import { checkPictureExists } from './occlusion-checks';
import { firstCardsOf, type TypedDraft } from './samples';
import { rememberWritten } from './written-texts';

/** AnkiConnect's format for a file that goes into several fields. */
const fileByUrl = z.object({
  url: param.name,
  filename: param.name.optional(),
  fields: z.array(param.name).min(1),
});
const byUrl = z.array(fileByUrl).optional();
const editOptions = {
  format: param.format,
  confirmEmptyCards: param.confirmEmptyCards,
  dryRun: param.flag,
};

export const updateNoteFieldsInput = {
  note: z.object({ id: param.id, fields: param.fields.optional(), audio: byUrl, picture: byUrl }),
  media: param.media,
  ...editOptions,
};
export const updateNoteFieldsOutput = {
  noteId: out.number,
  updatedFields: out.names,
  fieldCount: out.number,
  modelName: z.string(),
  cardsAdded: out.number.optional(),
  converted: out.converted,
  samples: out.samples,
};

const noteEdit = z.object({
  id: param.id,
  fields: param.fields.optional(),
  addTags: param.tags.optional(),
  removeTags: param.tags.optional(),
  media: param.media,
});

export const updateNotesInput = { notes: z.array(noteEdit).min(1).max(1000), ...editOptions };
export const updateNotesOutput = {
  summary: out.summary,
  updated: out.number,
  unchanged: out.number,
  failed: out.number,
  cardsAdded: out.number.optional(),
  results: z.array(
    z.object({ index: out.number, noteId: out.number, code: out.text, error: out.text }),
  ),
  converted: out.converted,
  samples: out.samples,
};

type EditRequest = InputOf<typeof updateNotesInput>;

interface PlannedEdit {
  /** The note as it will be. */
  edited: TypedDraft;
  media: MediaChange[];
  fields: FieldsChange[];
  tags: TagsChange[];
}

interface EditPlan extends Plan {
  items: (PlannedEdit | Failure)[];
  cardsAddedBy: (made: FieldsChange[]) => number | undefined;
  converted?: string[];
}

@Injectable()
export class NoteEditing {
  constructor(
    private readonly notes: NotePort,
    private readonly types: NoteTypePort,
    private readonly clozes: ClozeSupport,
    private readonly intake: MediaIntake,
    private readonly media: MediaPlanner,
    private readonly files: MediaPort,
    private readonly selector: Selector,
    private readonly shownTexts: ShownTexts,
    private readonly runner: WriteRunner,
    private readonly reader: CardReader,
  ) {}

  async updateOne(
    request: InputOf<typeof updateNoteFieldsInput>,
  ): Promise<OutputOf<typeof updateNoteFieldsOutput>> {
    const { note, media = [], ...options } = request;
    const { id, fields, audio = [], picture = [] } = note;
    const files = [...picture, ...audio].flatMap(({ fields: names, ...source }) =>
      names.map((field) => ({ ...source, field })),
    );
    const edit = { id, fields, media: [...files, ...media] };
    const report = await this.run({ ...options, notes: [edit] });
    const { items, converted } = report.plan;
    const item = items[0] as PlannedEdit | Failure;
    if (item instanceof Failure) throw item;
    report.requireAll();
    const updatedFields = item.fields.flatMap(({ after }) => Object.keys(after));
    return {
      noteId: id,
      updatedFields,
      fieldCount: updatedFields.length,
      modelName: item.edited.type.name,
      cardsAdded: cardsAddedIn(report),
      converted,
      samples: report.dryRun ? await this.reader.samples(editedCards(report.plan)) : undefined,
    };
  }

  async updateMany(request: EditRequest): Promise<OutputOf<typeof updateNotesOutput>> {
    const edits = request.notes;
    const report = await this.run(request);
    let unchanged = 0;
    const results = report.plan.items.flatMap((item, index) => {
      const changes = item instanceof Failure ? [] : [...item.fields, ...item.tags];
      const failure = item instanceof Failure ? item : report.failureOf(changes);
      if (!failure && changes.length === 0) unchanged++;
      if (!failure) return [];
      const isPartlyWritten = changes.some((change) => !report.failureOf([change]));
      const error = `${isPartlyWritten ? 'Its fields are written, but not its tags. ' : ''}${failure.explanation}`;
      return { index, noteId: edits[index]?.id ?? 0, code: failure.code, error };
    });
    const failed = results.length;
    const updated = edits.length - unchanged - failed;
    const { dryRun } = report;
    return {
      ...batchOutcome('note', { written: { updated }, left: { unchanged }, failed, dryRun }),
      updated,
      unchanged,
      failed,
      cardsAdded: cardsAddedIn(report),
      results,
      converted: report.plan.converted,
      samples: report.dryRun ? await this.reader.samples(editedCards(report.plan)) : undefined,
    };
  }

  private run(request: EditRequest): Promise<Report<EditPlan>> {
    return this.intake.using(async (load) => {
      const attachments = await Promise.all(
        request.notes.map(({ media = [] }) => loadAttachments(media, load)),
      );
      const report = await this.runner.run(() => this.plan(request, attachments), request);
      rememberWritten(report, this.shownTexts);
      return report;
    });
  }

  private async plan(
    request: EditRequest,
    attachments: (Attachment[] | Failure)[],
  ): Promise<EditPlan> {
    const edits = request.notes;
    const ids = unique(edits.map(({ id }) => id));
    const [notes, placements, formatter, studied] = await Promise.all([
      this.notes.read(ids),
      this.media.place(filesIn(attachments)),
      Formatter.of(request.format),
      this.notes.studied(ids),
    ]);
    if (notes.size > 0) await this.selector.refuseCardIds(ids);
    const typeOf = await this.types.ofNotes(notes.values());
    const seen = new Set<number>();

    const planNote = (edit: z.output<typeof noteEdit>, index: number): PlannedEdit => {
      const { id, fields = {}, addTags = [], removeTags = [], media = [] } = edit;
      const note = notes.get(id);
      if (!note) throw unknownIds('note', [id]);
      if (seen.has(id))
        throw invalid(`Note ${id} is listed twice.`, 'Put all its changes in one item.');
      seen.add(id);
      if (Object.keys(fields).length + addTags.length + removeTags.length + media.length === 0) {
        throw invalid('No field is given.');
      }
      const [type, given] = [typeOf(note), fieldsOf(note)];
      const replaced: Record<string, string> = {};
      for (const [name, text] of matchFields(fields, type)) {
        const old = given.get(name) ?? '';
        given.set(name, formatter.edited(text, old));
        if (!sameText(given.get(name) ?? '', old)) replaced[name] = old;
      }
      const conflict = this.shownTexts.conflictOver(noteTexts(id, replaced), request.dryRun);
      if (conflict) throw conflict;
      const attached = attach(given, attachments[index] ?? [], type, placements);
      return {
        edited: { type, fields: attached.fields, tags: note.tags },
        media: attached.media,
        fields: planEdit(note, type, attached.fields, studied.has(id) ? request : undefined),
        tags: planTags(note, cleanTags(addTags), cleanTags(removeTags)),
      };
    };
    const items = await Promise.all(
      edits.map(async (edit, index) => {
        const item = attempt(() => planNote(edit, index));
        if (item instanceof Failure) return item;
        const { type } = item.edited;
        const { before = {}, after = {} } = item.fields[0] ?? {};
        const written = new Map(Object.entries(after));
        const missing = await checkPictureExists(written, type, item.media, this.files);
        return missing ?? (await this.clozes.check(type, after, before)) ?? item;
      }),
    );
    const valid = items.filter((item): item is PlannedEdit => !(item instanceof Failure));
    const fieldChanges = valid.flatMap(({ fields }) => fields);
    const changed = valid.filter(({ fields, tags }) => fields.length + tags.length > 0).length;
    return {
      summary:
        edits.length === 1 ? `Edit note ${edits[0]?.id}` : `Edit ${counted(changed, 'note')}`,
      changes: [
        ...unique(valid.flatMap(({ media }) => media)),
        ...fieldChanges,
        ...valid.flatMap(({ tags }) => tags),
      ],
      items,
      cardsAddedBy: await predictAddedCards(this.notes, fieldChanges, notes, typeOf),
      converted: formatter.converted,
    };
  }
}

function cardsAddedIn(report: Report<EditPlan>): number | undefined {
  const edits = report.plan.changes.filter((change) => change.kind === 'fields');
  return report.plan.cardsAddedBy(edits.filter((change) => !report.failureOf([change])));
}

function editedCards(plan: EditPlan): DraftCard[] {
  return firstCardsOf(
    plan.items.flatMap((item) =>
      item instanceof Failure || item.fields.length === 0 ? [] : item.edited,
    ),
  );
}
