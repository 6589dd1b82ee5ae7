import { Injectable } from '@nestjs/common';
import { sum } from '@/core/lists';
import { counted } from '@/core/numbers';
import { type NoteSelection, Selector } from '../selector';
import type { Removal } from '../write/change';
import { type Confirmable, requireConfirmation } from '../write/confirmation';
import { WriteRoad } from '../write/write-road';
import { Snapshots } from './snapshots';

interface Deleted {
  deletedCount: number;
  deletedNoteIds: number[];
  cardsDeleted: number;
  notFoundCount: number;
}

@Injectable()
export class NoteDeleting {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly selector: Selector,
    private readonly road: WriteRoad,
  ) {}

  async delete(request: NoteSelection & Confirmable): Promise<Deleted> {
    const { result } = await this.road.runWhole(async () => {
      const { notes, unknown } = await this.selector.existingNotes(request);
      const result = {
        deletedCount: notes.length,
        deletedNoteIds: notes.map(({ noteId }) => noteId),
        cardsDeleted: sum(notes.map(({ cards }) => cards.length)),
        notFoundCount: unknown,
      };
      const loss = `This would delete ${counted(notes.length, 'note')} with ${counted(result.cardsDeleted, 'card')}.`;
      requireConfirmation(request, loss);

      const changes = [...(await this.snapshots.of(request.dryRun ? [] : notes))].map(
        ([noteId, before]): Removal => ({ kind: 'noteRemoval', noteId, before, after: null }),
      );
      return { summary: `Delete ${counted(notes.length, 'note')}`, changes, loss, result };
    }, request);
    return result;
  }
}
