import type { Plan } from '@/changes/change';
import type { Report } from '@/changes/report';
import { noteTexts, type ShownTexts } from '@/changes/shown-texts';
import { Failure } from '@/core/failure';

/** A limit for one call, so that a large import does not evict every other remembered text. */
const MAX_WRITTEN = 10_000;

/** Records written text as seen by the client, so that its next edit is not taken for a conflict. */
export function rememberWritten(report: Report<Plan>, shownTexts: ShownTexts): void {
  for (const change of report.dryRun ? [] : report.plan.changes.slice(0, MAX_WRITTEN)) {
    if (change.kind === 'fields' && !report.failureOf([change]))
      shownTexts.remember(noteTexts(change.noteId, change.after));
    if (change.kind !== 'noteAddition') continue;
    const added = report.outcomeOf(change);
    if (!(added instanceof Failure))
      shownTexts.remember(noteTexts(added.noteId, change.after.fields));
  }
}
