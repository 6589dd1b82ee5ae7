import { Injectable } from '@nestjs/common';
import type { SampleCard } from '@/content/card-preview';
import { sameText } from '@/content/fields';
import { cleanTags } from '@/content/tags';
import { attempt, Failure, invalid } from '@/core/failure';
import { unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { type BatchOutcome, batchOutcome } from '../batch-outcome';
import { MediaIntake, type MediaSource } from '../media/media-intake';
import { MediaPlanner } from '../media/media-planner';
import { MediaReader } from '../media/media-reader';
import { NoteTypeReader } from '../note-types/note-type-reader';
import { Selector } from '../selector';
import { noteTexts, ShownTexts } from '../shown-texts';
import { unknownIds } from '../unknown-ids';
import type { FieldsChange, MediaChange, Plan, TagsChange } from '../write/change';
import type { Report } from '../write/report';
import { WriteRoad } from '../write/write-road';
import { attach, type Attachment, filesIn, loadAttachments, type NoteMedia } from './attachments';
import { ClozeSupport } from './cloze-support';
import { planEdit, planTags } from './edit-plans';
import type { MayEmptyCards } from './empty-cards';
import { type Format, Formatter } from './formatter';
import { gainedCards } from './gained-cards';
import { matchFields } from './note-checks';
import { fieldsOf, NoteReader } from './note-reader';
import { missingPicture } from './occlusion-checks';
import { samplesOf, type TypedDraft } from './samples';

/** AnkiConnect's way to put a file in several fields. */
type FileForFields = MediaSource & { fields: string[] };

interface NoteEdit {
  id: number;
  fields?: Record<string, string>;
  addTags?: string[];
  removeTags?: string[];
  media?: NoteMedia[];
}

interface Options extends MayEmptyCards {
  format?: Format;
  dryRun?: boolean;
}

interface Intent {
  /** The note as it will be. */
  edited: TypedDraft;
  media: MediaChange[];
  fields: FieldsChange[];
  tags: TagsChange[];
}

interface EditPlan extends Plan {
  intents: (Intent | Failure)[];
  cardsAddedBy: (made: FieldsChange[]) => number | undefined;
  converted?: string[];
}

interface Updated {
  noteId: number;
  updatedFields: string[];
  fieldCount: number;
  modelName: string;
  cardsAdded?: number;
  converted?: string[];
  samples?: SampleCard[];
}

interface BatchResult extends BatchOutcome {
  updated: number;
  unchanged: number;
  failed: number;
  cardsAdded?: number;
  results: { index: number; noteId: number; code: string; error: string }[];
  samples?: SampleCard[];
  converted?: string[];
}

@Injectable()
export class NoteEditing {
  constructor(
    private readonly notes: NoteReader,
    private readonly types: NoteTypeReader,
    private readonly clozes: ClozeSupport,
    private readonly intake: MediaIntake,
    private readonly media: MediaPlanner,
    private readonly files: MediaReader,
    private readonly selector: Selector,
    private readonly shown: ShownTexts,
    private readonly road: WriteRoad,
  ) {}

  async updateOne({
    note: { id, fields, audio = [], picture = [] },
    media = [],
    ...options
  }: Options & {
    note: Pick<NoteEdit, 'id' | 'fields'> & { audio?: FileForFields[]; picture?: FileForFields[] };
    media?: NoteMedia[];
  }): Promise<Updated> {
    const files = [...picture, ...audio].flatMap(({ fields: names, ...source }) =>
      names.map((field) => ({ ...source, field })),
    );
    const report = await this.run([{ id, fields, media: [...files, ...media] }], options);
    const { intents, converted } = report.plan;
    const intent = intents[0] as Intent | Failure;
    if (intent instanceof Failure) throw intent;
    report.requireAll();
    const updatedFields = intent.fields.flatMap(({ after }) => Object.keys(after));
    return {
      noteId: id,
      updatedFields,
      fieldCount: updatedFields.length,
      modelName: intent.edited.type.name,
      cardsAdded: cardsAddedIn(report),
      converted,
      samples: samplesIn(report),
    };
  }

  async updateMany({
    notes: edits,
    ...options
  }: Options & { notes: NoteEdit[] }): Promise<BatchResult> {
    const report = await this.run(edits, options);
    let unchanged = 0;
    const results = report.plan.intents.flatMap((intent, index) => {
      const changes = intent instanceof Failure ? [] : [...intent.fields, ...intent.tags];
      const failure = intent instanceof Failure ? intent : report.failureOf(changes);
      if (!failure && changes.length === 0) unchanged++;
      if (!failure) return [];
      const isHalfMade = changes.some((change) => !report.failureOf([change]));
      const error = `${isHalfMade ? 'Its fields are written, but not its tags. ' : ''}${failure.explanation}`;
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
      samples: samplesIn(report),
    };
  }

  private run(edits: NoteEdit[], options: Options): Promise<Report<EditPlan>> {
    return this.intake.using(async (load) => {
      const attachments = await Promise.all(
        edits.map(({ media = [] }) => loadAttachments(media, load)),
      );
      const report = await this.road.run(() => this.plan(edits, attachments, options), options);
      this.shown.rememberWritten(report);
      return report;
    });
  }

  private async plan(
    edits: NoteEdit[],
    attachments: (Attachment[] | Failure)[],
    options: Options,
  ): Promise<EditPlan> {
    const ids = unique(edits.map(({ id }) => id));
    const [notes, placements, formatter, studied] = await Promise.all([
      this.notes.read(ids),
      this.media.place(filesIn(attachments)),
      Formatter.of(options.format),
      this.notes.studied(ids),
    ]);
    if (notes.size > 0) await this.selector.refuseCardIds(ids);
    const typeOf = await this.types.ofNotes(notes.values());
    const seen = new Set<number>();

    const intend = (
      { id, fields = {}, addTags = [], removeTags = [], media = [] }: NoteEdit,
      index: number,
    ): Intent => {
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
      const conflict = this.shown.conflictOver(noteTexts(id, replaced), options.dryRun);
      if (conflict) throw conflict;
      const attached = attach(given, attachments[index] ?? [], type, placements);
      return {
        edited: { type, fields: attached.fields, tags: note.tags },
        media: attached.media,
        fields: planEdit(note, type, attached.fields, studied.has(id) ? options : undefined),
        tags: planTags(note, cleanTags(addTags), cleanTags(removeTags)),
      };
    };
    const intents = await Promise.all(
      edits.map(async (edit, index) => {
        const intent = attempt(() => intend(edit, index));
        if (intent instanceof Failure) return intent;
        const written = new Map(intent.fields.flatMap(({ after }) => Object.entries(after)));
        return (
          (await missingPicture(written, intent.edited.type, intent.media, this.files)) ??
          (await this.clozes.flawInEdit(intent.edited.type, intent.fields[0])) ??
          intent
        );
      }),
    );
    const sound = intents.filter((intent): intent is Intent => !(intent instanceof Failure));
    const changed = sound.filter(({ fields, tags }) => fields.length + tags.length > 0).length;
    return {
      summary:
        edits.length === 1 ? `Edit note ${edits[0]?.id}` : `Edit ${counted(changed, 'note')}`,
      changes: [
        ...unique(sound.flatMap(({ media }) => media)),
        ...sound.flatMap(({ fields }) => fields),
        ...sound.flatMap(({ tags }) => tags),
      ],
      intents,
      cardsAddedBy: await gainedCards(
        this.notes,
        sound.flatMap(({ fields }) => fields),
        notes,
        typeOf,
      ),
      converted: formatter.converted,
    };
  }
}

function cardsAddedIn(report: Report<EditPlan>): number | undefined {
  const edits = report.plan.changes.filter((change) => change.kind === 'fields');
  return report.plan.cardsAddedBy(edits.filter((change) => !report.failureOf([change])));
}

function samplesIn({ dryRun, plan }: Report<EditPlan>): SampleCard[] | undefined {
  if (!dryRun) return undefined;
  return samplesOf(
    plan.intents.flatMap((intent) =>
      intent instanceof Failure || intent.fields.length === 0 ? [] : intent.edited,
    ),
  );
}
