import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/replies';
import type { Conflict } from '@/core/job';
import { sum } from '@/core/lists';
import { counted } from '@/core/numbers';
import { type NoteSelection, Selector } from '../selector';
import { fieldTexts, ShownTexts } from '../shown-texts';
import type { Plan, Removal } from '../write/change';
import { type Confirmable, requireConfirmation } from '../write/confirmation';
import { WriteRoad } from '../write/write-road';
import { Snapshots } from './snapshots';

interface Deleted {
  deletedCount: number;
  deletedNoteIds: number[];
  cardsDeleted: number;
  notFoundCount: number;
}

interface DeletionPlan extends Plan {
  changes: Removal[];
  notes: NoteInfo[];
  unknown: number;
}

@Injectable()
export class NoteDeleting {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly selector: Selector,
    private readonly shown: ShownTexts,
    private readonly road: WriteRoad,
  ) {}

  async delete(request: NoteSelection & Confirmable): Promise<Deleted> {
    const { changes, notes, unknown } = await this.road.runWhole(() => this.plan(request), request);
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

  private async plan(request: NoteSelection & Confirmable): Promise<DeletionPlan> {
    const { notes: selected, unknown } = await this.selector.existingNotes(request);
    // Only a call that could go through shows the client an edit, which then no longer stands in its way.
    const isTrial = request.dryRun || !request.confirmDeletion;
    const spared: Conflict[] = [];
    const notes = selected.filter((note) => {
      const conflict = this.shown.conflictOver(fieldTexts(note), isTrial);
      if (conflict) spared.push({ noteId: note.noteId, reason: conflict.explanation });
      return !conflict;
    });
    const cards = sum(notes.map((note) => note.cards.length));
    const loss = `This would delete ${counted(notes.length, 'note')} with ${counted(cards, 'card')}.`;
    requireConfirmation(request, loss);

    const changes = [...(await this.snapshots.of(request.dryRun ? [] : notes))].map(
      ([noteId, before]): Removal => ({ kind: 'noteRemoval', noteId, before, after: null }),
    );
    return {
      summary: `Delete ${counted(notes.length, 'note')}`,
      changes,
      loss,
      spared,
      notes,
      unknown,
    };
  }
}
