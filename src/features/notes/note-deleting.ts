import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/client/actions/replies';
import { NotePort } from '@/anki/ports/notes';
import type { Plan } from '@/changes/change';
import { requireConfirmation } from '@/changes/confirmation';
import { fieldTexts, ShownTexts } from '@/changes/shown-texts';
import { WriteRunner } from '@/changes/write-runner';
import type { Conflict } from '@/core/job';
import { sum } from '@/core/lists';
import { counted } from '@/core/numbers';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { Selector } from '@/features/selection/selector';
import type { Removal } from './removal.change';

export const deleteNotesInput = { ...param.noteSelection, confirmDeletion: param.confirmDeletion };
export const deleteNotesOutput = {
  deletedCount: out.number,
  deletedNoteIds: out.ids,
  cardsDeleted: out.number,
  notFoundCount: out.number,
};

interface DeletionPlan extends Plan {
  changes: Removal[];
  notes: NoteInfo[];
  unknown: number;
}

@Injectable()
export class NoteDeleting {
  constructor(
    private readonly notes: NotePort,
    private readonly selector: Selector,
    private readonly shownTexts: ShownTexts,
    private readonly runner: WriteRunner,
  ) {}

  async delete(
    request: InputOf<typeof deleteNotesInput>,
  ): Promise<OutputOf<typeof deleteNotesOutput>> {
    const { changes, notes, unknown } = await this.runner.runOrThrow(
      () => this.plan(request),
      request,
    );
    const deleted = request.dryRun
      ? notes
      : changes.map(({ noteId, before }) => ({ noteId, cards: before.cards }));
    return {
      deletedCount: deleted.length,
      deletedNoteIds: deleted.map(({ noteId }) => noteId),
      cardsDeleted: sum(deleted.map(({ cards }) => cards.length)),
      notFoundCount: unknown,
    };
  }

  private async plan(request: InputOf<typeof deleteNotesInput>): Promise<DeletionPlan> {
    const { notes: selected, unknown } = await this.selector.existingNotes(request);
    // A reported conflict does not block the next call. So a call that cannot delete must not mark it as reported.
    const isTrial = request.dryRun || !request.confirmDeletion;
    const skipped: Conflict[] = [];
    const notes = selected.filter((note) => {
      const conflict = this.shownTexts.conflictOver(fieldTexts(note), isTrial);
      if (conflict) skipped.push({ noteId: note.noteId, reason: conflict.explanation });
      return !conflict;
    });
    const cards = sum(notes.map((note) => note.cards.length));
    const loss = `This would delete ${counted(notes.length, 'note')} with ${counted(cards, 'card')}.`;
    requireConfirmation(request, loss);

    const changes = [...(await this.notes.snapshotsOf(request.dryRun ? [] : notes))].map(
      ([noteId, before]): Removal => ({ kind: 'noteRemoval', noteId, before, after: null }),
    );
    return {
      summary: `Delete ${counted(notes.length, 'note')}`,
      changes,
      loss,
      skipped,
      notes,
      unknown,
    };
  }
}
