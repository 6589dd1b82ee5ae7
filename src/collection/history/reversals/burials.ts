import { Injectable } from '@nestjs/common';
import { isBuried, queueFor } from '../../cards/schedules';
import { Calendar } from '../../study/calendar';
import type { Change, Schedule } from '../../write/change';
import type { Undo } from '../undo';

/** A burial lasts until Anki's day ends, so an undo on a later day brings none back. */
@Injectable()
export class Burials {
  constructor(private readonly calendar: Calendar) {}

  async endLapsed(undo: Undo): Promise<void> {
    const burying = undo.changes.filter(buries);
    if (burying.length === 0 || (await this.calendar.today()).daysSince(undo.at) <= 0) return;
    const needless = new Set<Change>();
    for (const change of burying) {
      if (change.kind === 'burial') needless.add(change);
      if (change.kind === 'suspension') change.buriedQueue = undefined;
      for (const schedule of schedulesSetBy(change).filter(isBuried))
        schedule.queue = queueFor(schedule);
    }
    undo.changes = undo.changes.filter((change) => !needless.has(change));
  }
}

function buries(change: Change): boolean {
  if (change.kind === 'burial') return change.after;
  if (change.kind === 'suspension') return !change.after && change.buriedQueue !== undefined;
  return schedulesSetBy(change).some(isBuried);
}

function schedulesSetBy(change: Change): Schedule[] {
  if (change.kind === 'schedule') return [change.after];
  const hasCards = change.kind === 'restoration' || change.kind === 'typeChange';
  return hasCards ? (change.after.cards?.map(({ schedule }) => schedule) ?? []) : [];
}
