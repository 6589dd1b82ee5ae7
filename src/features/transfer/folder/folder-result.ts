import { type BatchOutcome, batchOutcome } from '@/changes/batch-outcome';
import type { Change } from '@/changes/change';
import { listConflicts } from '@/changes/conflict';
import type { Report } from '@/changes/report';
import { type Conflict, currentJob, type WriteFacts } from '@/core/job';
import { listSome, unique } from '@/core/lists';
import { abbreviate } from '@/text/clip';
import { withoutClozeSigns } from '@/text/cloze';
import { readableText } from '@/text/readable';
import { LISTED_REASONS, sampleOf } from '../import-result';
import { type Imported, SAMPLES } from '../note-import.schemas';
import type { CardPlan } from './card-plans';
import { type Folder, placeOf } from './folder-cards';
import type { FolderPlan } from './folder-planner';
import { textsOf } from './linked-notes';

const LISTED_NOTES = 100;
const TEXT_LENGTH = 80;

type FolderImported = Imported & BatchOutcome & WriteFacts & { hasMore?: true };

const has =
  (kind: Change['kind']) =>
  ({ changes }: CardPlan): boolean =>
    changes.some((change) => change.kind === kind);

/** Counts what became of the cards, and lists what the user may want to act on. */
export function folderResult(report: Report<FolderPlan>, folder: Folder): FolderImported {
  const { plan } = report;
  const problems = [...plan.problems];
  const conflicts: Conflict[] = [];
  /** The plans that were carried out. The others are listed. */
  const carriedOut = (plans: CardPlan[]): CardPlan[] =>
    plans.filter(({ file, line, noteId, changes, conflict }) => {
      const failure = report.failureOf(changes);
      const reason = failure?.code === 'conflict' ? failure.message : conflict;
      if (reason) conflicts.push({ noteId, name: line ? `${file}:${line}` : file, reason });
      else if (failure) problems.push({ file, line, reason: failure.explanation });
      return !failure && (!conflict || changes.length > 0);
    });
  const [done, gone] = [carriedOut(plan.cardPlans), carriedOut(plan.missingPlans)];
  const written = done.filter(({ changes }) => changes.length > 0);
  const created = written.filter(has('noteAddition')).length;
  const [updated, skipped] = [
    written.length - created,
    done.length - written.length + plan.repeats.length,
  ];
  const suspended = gone.filter(has('suspension')).length;
  const deleted = gone.filter(has('noteRemoval')).length;

  const withCards = new Set([...plan.cardPlans, ...problems].map(({ file }) => file));
  for (const { file } of plan.repeats) withCards.add(file.name);
  const withNoCard = folder.files.map(({ name }) => name).filter((name) => !withCards.has(name));
  warnAbout(report, folder);
  const { success, summary } = batchOutcome('card', {
    written: { created, updated, suspended, deleted },
    left: { skipped, 'in conflict': conflicts.length },
    failed: problems.length,
    dryRun: report.dryRun,
  });
  problems.sort((a, b) => a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0));
  const hasMore =
    Math.max(problems.length, withNoCard.length) > LISTED_REASONS ||
    plan.missing.length > LISTED_NOTES;
  return {
    success: success || skipped > 0,
    summary: summary?.replace(
      'Send only the failed ones again.',
      'Mend the files, and call again.',
    ),
    ...{ created, updated, skipped, failed: problems.length },
    problems: problems.slice(0, LISTED_REASONS),
    ...(conflicts.length > 0 && listConflicts(conflicts)),
    missing: plan.missing.slice(0, LISTED_NOTES).map(({ note, link }) => ({
      noteId: note.noteId,
      file: link.file,
      text: abbreviate(readableText(withoutClozeSigns(textsOf(note)[0] ?? '')), TEXT_LENGTH),
    })),
    missingCount: plan.missing.length > LISTED_NOTES ? plan.missing.length : undefined,
    suspended: suspended || undefined,
    deleted: deleted || undefined,
    detected: {
      type: 'folder',
      deck: plan.deck,
      files: folder.files.length,
      filesWithNoCard: withNoCard.length > 0 ? withNoCard.slice(0, LISTED_REASONS) : undefined,
      filesWithNoCardCount: withNoCard.length > LISTED_REASONS ? withNoCard.length : undefined,
    },
    samples: written
      .flatMap(({ content }) => content ?? [])
      .slice(0, SAMPLES)
      .map(sampleOf),
    hasMore: hasMore || undefined,
  };
}

function warnAbout(report: Report<FolderPlan>, folder: Folder): void {
  const { cardPlans, missingPlans, leftOut, repeats, changes } = report.plan;
  const job = currentJob();
  const warnIfAny = (places: string[], say: (list: string) => string): void => {
    if (places.length > 0) job.warn(say(listSome(unique(places), 5)));
  };
  if ([...cardPlans, ...missingPlans].some(({ conflict }) => conflict)) {
    job.warn(
      'The text of the notes in conflicts was left as it is in Anki. Ask the user, and call again with onConflict: "useFolder" to overwrite them all, or "keepAnki" to keep them all. To settle one, make its card and its note agree.',
    );
  }
  const withNew = new Set(cardPlans.filter(has('noteAddition')).map(({ file }) => file));
  if (missingPlans.some(({ file }) => withNew.has(file))) {
    job.warn(
      'If a new card only rewords a missing one, its note can keep its history: before this import, or after undoing it, give that note the new text with updateNotes.',
    );
  }
  const failure = report.failureOf(changes.filter(({ kind }) => kind === 'folderLink'));
  if (failure && failure.code !== 'conflict')
    job.warn(`Not every card's link to its note was saved, so call again. ${failure.message}`);
  warnIfAny(
    folder.unread.map(({ name, reason }) => `${name} (${reason})`),
    (list) => `Not read: ${list}`,
  );
  warnIfAny(
    leftOut.map(({ file }) => file.name),
    (list) =>
      `Headings with text, "key:: value" lines, and tables with no header such as Front and Back were taken for prose in: ${list}. To make cards of them, pass unmarkedCards: true.`,
  );
  warnIfAny(
    repeats.map(placeOf),
    (list) => `Skipped, since the folder has the same card twice: ${list}.`,
  );
  warnIfAny(
    folder.cards
      .filter(({ file, row }) => row.deck ?? file.parsed?.deck)
      .map(({ file }) => file.name),
    (list) =>
      `The subfolder decides the deck, so the decks that these files name were not used: ${list}.`,
  );
}
