import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { cardIdsOf } from '@/anki/ports/batch';
import { matchFields } from '@/anki/ports/note-checks';
import { NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { reviewsOf } from '@/anki/ports/snapshots';
import type { Plan } from '@/changes/change';
import { noteTexts, ShownTexts } from '@/changes/shown-texts';
import { WriteRunner } from '@/changes/write-runner';
import { Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome, sum, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { ClozeSupport } from '@/features/notes/cloze-support';
import { Formatter } from '@/features/notes/formatter';
import { firstCardsOf } from '@/features/notes/samples';
import { CardReader } from '@/features/rendering/card-reader';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { Selector } from '@/features/selection/selector';
import { abbreviate, clip } from '@/text/clip';
import { type GroupPlan, movedCardsOf, outcomeOf, planGroup, STEPS } from './group-plan';
import { byProgress, type Member } from './member';

const LOST_TEXT_SHOWN = 500;

const group = z
  .object({
    notes: z.array(param.id).min(1).describe('Two or more note ids'),
    keep: param.id.optional().describe('Default: the one with the most reviews'),
    fields: param.fields.optional().describe('{name: text} for the kept note, where they differ'),
  })
  .meta({ ignores: ['text'], samples: { notes: 'noteIds' } });

export const mergeNotesInput = {
  groups: z.array(group).min(1).max(200),
  confirmDeletion: param.flag.describe('Only if the user accepts textLost and reviewsLost'),
  confirmEmptyCards: param.confirmEmptyCards,
  format: param.format,
  dryRun: param.flag,
};
export const mergeNotesOutput = {
  notesRemoved: out.number,
  merged: z.array(
    z.object({
      kept: out.number,
      removed: out.ids,
      cardsRemoved: out.number,
      reviewsLost: out.number,
      cardsMoved: out.number.optional(),
      cardsAdded: out.number.optional(),
      textLost: z.array(z.object({ noteId: out.number, field: out.text, text: out.text })),
    }),
  ),
  converted: out.converted,
  samples: out.samples,
};

type MergeRequest = InputOf<typeof mergeNotesInput>;
type Group = z.output<typeof group>;

interface MergePlan extends Plan {
  groups: GroupPlan[];
  converted?: string[];
}

@Injectable()
export class NoteMerging {
  constructor(
    private readonly notes: NotePort,
    private readonly types: NoteTypePort,
    private readonly selector: Selector,
    private readonly clozes: ClozeSupport,
    private readonly shownTexts: ShownTexts,
    private readonly runner: WriteRunner,
    private readonly reader: CardReader,
  ) {}

  async merge(request: MergeRequest): Promise<OutputOf<typeof mergeNotesOutput>> {
    const { groups, changes, converted } = await this.runner.runOrThrow(
      () => this.plan(request),
      request,
    );
    const made = new Set(changes);
    const merged = groups.flatMap((plan) => {
      const own = plan.changes.filter((change) => made.has(change));
      if (own.length === 0) return [];
      const touched = own.flatMap((change) =>
        change.kind === 'fields' || change.kind === 'noteRemoval' ? change.noteId : [],
      );
      const textLost = plan.textLost
        .filter(({ noteId }) => touched.includes(noteId))
        .map(({ noteId, field, text }) => ({
          noteId,
          field,
          text: text.length > LOST_TEXT_SHOWN ? clip(text, LOST_TEXT_SHOWN) : text,
        }));
      return { kept: plan.kept.noteId, ...outcomeOf(plan, own), textLost };
    });
    const drafts = request.dryRun ? firstCardsOf(groups.map((plan) => plan.merged)) : undefined;
    return {
      notesRemoved: sum(merged.map(({ removed }) => removed.length)),
      merged,
      converted,
      samples: drafts && (await this.reader.samples(drafts)),
    };
  }

  private async plan(request: MergeRequest): Promise<MergePlan> {
    const [members, formatter] = await Promise.all([
      this.read(checkedIds(request.groups)),
      Formatter.of(request.format),
    ]);
    const groups: GroupPlan[] = [];
    for (const { notes, keep, fields = {} } of request.groups) {
      const ranked = byProgress(unique(notes).map((id) => members.get(id) as Member));
      const kept = (keep ? members.get(keep) : ranked[0]) as Member;
      const old = kept.snapshot.fields;
      const given = new Map(
        [...matchFields(fields, kept.type)].map(([name, text]) => [
          name,
          formatter.edited(text, old[name] ?? ''),
        ]),
      );
      const unsupported = await this.clozes.check(kept.type, Object.fromEntries(given), old);
      if (unsupported) throw unsupported;
      groups.push(
        planGroup(
          kept,
          ranked.filter((member) => member !== kept),
          given,
          request,
        ),
      );
    }
    this.requireSeen(groups, request);
    requireConsent(groups, request);
    await this.warnOfCopiedReviews(groups);

    const all = groups.flatMap(({ changes }) => changes);
    const reviewsLost = sum(groups.map((plan) => outcomeOf(plan, plan.changes).reviewsLost));
    const textsLost = groups.flatMap(({ textLost }) => textLost).length;
    const loss = `This would delete ${counted(members.size - groups.length, 'note')}, and lose ${counted(reviewsLost, 'review')} and the text of ${counted(textsLost, 'field')}.`;
    return {
      summary: `Merge ${counted(members.size, 'note')} into ${groups.length}`,
      changes: STEPS.flatMap((step) => all.filter(({ kind }) => kind === step)),
      loss: reviewsLost + textsLost > 0 ? loss : undefined,
      groups,
      converted: formatter.converted,
    };
  }

  private async read(ids: number[]): Promise<Map<number, Member>> {
    const notes = await this.selector.notes({ notes: ids });
    const [typeOf, snapshots] = await Promise.all([
      this.types.ofNotes(notes),
      this.notes.snapshotsOf(notes),
    ]);
    return new Map(
      notes.map((note) => {
        const { noteId } = note;
        return [
          noteId,
          {
            noteId,
            note,
            type: typeOf(note),
            snapshot: snapshots.get(noteId) as Member['snapshot'],
          },
        ];
      }),
    );
  }

  private async warnOfCopiedReviews(groups: GroupPlan[]): Promise<void> {
    const moved = groups.flatMap(({ changes }) => movedCardsOf(changes));
    if (moved.length === 0) return;
    const { cardIds } = await this.notes.renumbered(cardIdsOf(moved));
    const copied = reviewsOf(moved.filter(({ cardId }) => cardIds.includes(cardId)));
    if (copied === 0) return;
    currentJob().warn(
      `Moved cards get new ids, so Anki's statistics count ${counted(copied, 'review')} twice for the whole collection, but not for a deck.`,
    );
  }

  /** The user's consent was for the text that the client saw. A dry run shows it anew. */
  private requireSeen(groups: GroupPlan[], { dryRun, confirmDeletion }: MergeRequest): void {
    for (const { noteId, field, text, isSettled } of groups.flatMap(({ textLost }) => textLost)) {
      const texts = noteTexts(noteId, { [field]: text });
      if (dryRun && text.length <= LOST_TEXT_SHOWN) this.shownTexts.remember(texts);
      const conflict =
        (isSettled || confirmDeletion) && this.shownTexts.conflictOver(texts, dryRun);
      if (conflict) throw conflict;
    }
  }
}

function checkedIds(groups: Group[]): number[] {
  const seen = new Set<number>();
  for (const [index, { notes, keep }] of groups.entries()) {
    const ids = unique(notes);
    if (ids.length < 2)
      throw invalid(`groups[${index}] has only one note.`, 'A merge takes two or more.');
    if (keep && !ids.includes(keep))
      throw invalid(`groups[${index}] keeps note ${keep}, which is not among its notes.`);
    for (const id of ids) {
      if (seen.has(id)) throw invalid(`Note ${id} is in two groups.`, 'Join them into one.');
      seen.add(id);
    }
  }
  return [...seen];
}

/** Text goes only with consent, and so does a studied card that nothing replaces. */
function requireConsent(plans: GroupPlan[], { confirmDeletion, dryRun }: MergeRequest): void {
  const losses = plans.flatMap(({ kept, textLost, unmatched }) => {
    const texts = textLost
      .filter(({ isSettled }) => !isSettled)
      .map(
        ({ noteId, field, text }) =>
          `${field} of note ${noteId} (${JSON.stringify(abbreviate(text, 100))})`,
      );
    if (unmatched.length === 0) return texts;
    const cards = `${counted(unmatched.length, 'studied card')} with ${counted(reviewsOf(unmatched), 'review')}, for which note ${kept.noteId} has none as good`;
    return [cards, ...texts];
  });
  if (losses.length === 0 || confirmDeletion) return;
  const failure = new Failure(
    'confirmationRequired',
    `This would lose ${listSome(losses, 10)}.`,
    'Give the joined text, with its pictures and sounds, in fields. To save a card, keep its note. If the user accepts the loss, pass confirmDeletion: true.',
  );
  if (!dryRun) throw failure;
  // A long warning is cut, so the remedy goes first.
  currentJob().warn(`As it is, the merge will be refused. ${failure.hint} ${failure.message}`);
}
