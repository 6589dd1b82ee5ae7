import { Injectable } from '@nestjs/common';
import type { NoteType } from '@/anki/client/actions/replies';
import type { MediaFile } from '@/anki/ports/media';
import { NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { ShownTexts } from '@/changes/shown-texts';
import { WriteRunner } from '@/changes/write-runner';
import { Failure } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome } from '@/core/lists';
import { MediaIntake } from '@/features/media/media-intake';
import { type AdditionPlan, AdditionPlanner } from '@/features/notes/addition-planner';
import { Formatter } from '@/features/notes/formatter';
import type { NoteAddition } from '@/features/notes/note-addition.change';
import { rememberWritten } from '@/features/notes/written-texts';
import type { InputOf, OutputOf } from '@/features/schemas';
import { mediaNamesIn } from '@/text/fields';
import { usingMedia } from '@/text/search';
import { checkMasks, MaskPlacing } from './mask-placing';
import { type OccludedPicture, OccludedPictures } from './occluded-pictures';
import { fieldFor, masksField, occlusionTypeOf } from './occlusion-type';
import type {
  addImageOcclusionInput,
  addImageOcclusionOutput,
  PlacedMask,
} from './occlusion.schemas';

type Request = InputOf<typeof addImageOcclusionInput>;
type Result = OutputOf<typeof addImageOcclusionOutput> & { attachments: MediaFile[] };

@Injectable()
export class OcclusionAdding {
  constructor(
    private readonly intake: MediaIntake,
    private readonly pictures: OccludedPictures,
    private readonly placing: MaskPlacing,
    private readonly planner: AdditionPlanner,
    private readonly types: NoteTypePort,
    private readonly notes: NotePort,
    private readonly shownTexts: ShownTexts,
    private readonly runner: WriteRunner,
  ) {}

  add(request: Request): Promise<Result> {
    checkMasks(request);
    return this.intake.using(async (load, spool) => {
      const [picture, type] = await Promise.all([
        this.pictures.load(request.picture, load, spool),
        occlusionTypeOf(this.types),
      ]);
      const { preview, ...placed } = await this.placing.place(picture, request);
      const report = await this.runner.run(
        () => this.plan(request, type, picture, placed.masks),
        request,
      );
      rememberWritten(report, this.shownTexts);
      const { addition, deckName } = report.plan;
      const note = report.dryRun ? { noteId: null, cardIds: [] } : report.confirmed(addition);
      const cardsAdded = report.dryRun ? (placed.masks.at(-1)?.group ?? 0) : note.cardIds.length;
      return { ...note, cardsAdded, deckName, ...placed, attachments: [preview] };
    });
  }

  private async plan(
    request: Request,
    type: NoteType,
    file: OccludedPicture,
    masks: PlacedMask[],
  ): Promise<AdditionPlan & { addition: NoteAddition }> {
    const formatter = await Formatter.of();
    const fields = { [fieldFor('masks', type)]: masksField(masks, request.hideAll) };
    for (const role of ['header', 'backExtra'] as const) {
      const text = request[role];
      if (text) fields[fieldFor(role, type)] = formatter.html(text);
    }
    const { deckName, createDeck, tags } = request;
    const target = { deckName, createDeck, tags, modelName: type.name };
    // Anki's duplicate check reads the masks alone, and would refuse them on another picture.
    const plan = await this.planner.plan(
      { ...target, notes: [{ fields }], format: 'html', allowDuplicate: true },
      [[{ field: fieldFor('picture', type), file }]],
    );
    const addition = plan.items[0] as NoteAddition | Failure;
    if (addition instanceof Failure) throw addition;
    const isNewPicture = plan.changes.some(({ kind }) => kind === 'media');
    if (!isNewPicture && !request.allowDuplicate) await this.checkRepeat(addition, type);
    return { ...plan, addition, summary: `Add an image occlusion note to ${plan.deckName}` };
  }

  /** Refuses the same masks on the same picture, and tells of other masks on it. */
  private async checkRepeat({ after, twins }: NoteAddition, type: NoteType): Promise<void> {
    const [name = ''] = mediaNamesIn(after.fields[fieldFor('picture', type)] ?? '');
    const others = await this.notes.find(`mid:${type.id} ${usingMedia(name)}`);
    const same = others.find((noteId) => twins.includes(noteId));
    if (same) {
      throw new Failure(
        'duplicate',
        `Note ${same} already has these masks on this picture.`,
        'Edit that note, or pass allowDuplicate: true.',
      );
    }
    if (others.length > 0) {
      currentJob().warn(
        `This picture already has other masks, in note ${listSome(others, 5)}. Those cards stay.`,
      );
    }
  }
}
