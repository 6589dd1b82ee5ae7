import type { NoteContent } from '@/anki/ports/snapshots';
import { batchOutcome } from '@/changes/batch-outcome';
import type { Report } from '@/changes/report';
import { currentJob } from '@/core/job';
import { ascending, groupBy, listSome, unique } from '@/core/lists';
import { abbreviate } from '@/text/clip';
import { hasCloze } from '@/text/cloze';
import type { ParsedFile, Problem } from '@/text/note-files/parsed';
import type { ImportPlan } from './import-planner';
import { type Imported, type Sample, SAMPLE_LENGTH, SAMPLES } from './note-import.schemas';
import type { RowPlan } from './row-plans';

export const LISTED_REASONS = 50;
const LISTED_LINES = 500;

const SKIPPED_BECAUSE = {
  note: (lines: string) =>
    `Each of these lines differs from its note in Anki, and is skipped: ${lines}. Pass onDuplicate: "update" to change the notes.`,
  otherDeck: (lines: string) =>
    `Each of these lines differs from a note with its first field in another deck, and is skipped: ${lines}. To add them, import them with onDuplicate: "add". To change those notes, pass "update" and their deck.`,
  row: (lines: string) =>
    `Lines that have an earlier one's first field but other text or tags are skipped: ${lines}. onDuplicate "add" keeps them.`,
};

/** Counts the outcomes of the rows, and lists the lines that were not imported. */
export function importResult(report: Report<ImportPlan>, parsed: ParsedFile): Imported {
  const problems = [...parsed.problems, ...report.plan.problems];
  const valid: RowPlan[] = [];
  for (const rowPlan of report.plan.rowPlans) {
    const { line, repeats } = rowPlan;
    const { changes, failure: refusal } = repeats ?? rowPlan;
    const failure = refusal ?? report.failureOf(changes);
    if (!failure) valid.push(rowPlan);
    // Somebody else added the note while the import ran.
    else if (!refusal && failure.code === 'duplicate') valid.push({ line, changes: [] });
    else if (!repeats) problems.push({ line, reason: failure.explanation });
    else problems.push({ line, reason: `It repeats line ${repeats.line}, which failed.` });
  }
  problems.sort((a, b) => a.line - b.line);
  const written = valid.filter(({ changes }) => changes.length > 0);
  const created = written.filter(({ changes }) => changes[0]?.kind === 'noteAddition').length;
  const [updated, skipped] = [written.length - created, valid.length - written.length];

  const differing = valid.flatMap(({ line, differs }) => (differs ? { line, ...differs } : []));
  for (const [from, rows] of groupBy(differing, (row) => row.from))
    currentJob().warn(SKIPPED_BECAUSE[from](listSome(rows.map(({ line }) => line))));
  const oneField = written.filter(hasOnlyOneField).map(({ line }) => line);
  if (oneField.length > 0)
    currentJob().warn(
      `These lines fill only the first field of their note: ${listSome(oneField)}.`,
    );
  const unused = ascending(unique(parsed.unusedLines));
  const hasMore =
    Math.max(problems.length, differing.length) > LISTED_REASONS || unused.length > LISTED_LINES;
  return {
    ...batchOutcome('row', {
      written: { created, updated },
      left: { skipped },
      failed: problems.length,
      dryRun: report.dryRun,
    }),
    ...{ created, updated, skipped, failed: problems.length },
    problems: firstProblems(problems),
    failedLines: problems.length > LISTED_REASONS ? rangesOf(problems) : undefined,
    differing: differing.length > 0 ? firstProblems(differing) : undefined,
    differingLines: differing.length > LISTED_REASONS ? rangesOf(differing) : undefined,
    detected: {
      ...parsed.detected,
      linesWithNoCard: unused.length > 0 ? unused.slice(0, LISTED_LINES) : undefined,
      linesWithNoCardCount: unused.length > LISTED_LINES ? unused.length : undefined,
    },
    samples: (written.length > 0 ? written : valid)
      .flatMap(({ note }) => note ?? [])
      .slice(0, SAMPLES)
      .map(sampleOf),
    hasMore: hasMore || undefined,
  };
}

/** Whether a new note has only one field filled. Such a row is often a title, or was split wrongly. */
function hasOnlyOneField({ changes: [change] }: RowPlan): boolean {
  if (change?.kind !== 'noteAddition') return false;
  const texts = Object.values(change.after.fields);
  return texts.length > 1 && texts.filter(Boolean).length === 1 && !texts.some(hasCloze);
}

function firstProblems(rows: Problem[]): Problem[] {
  return rows.slice(0, LISTED_REASONS).map(({ line, reason }) => ({ line, reason }));
}

/** As in `3-7, 12`. */
function rangesOf(rows: Problem[]): string {
  const ranges: [number, number][] = [];
  for (const { line } of rows) {
    const last = ranges.at(-1);
    if (last && line <= last[1] + 1) last[1] = line;
    else ranges.push([line, line]);
  }
  return listSome(
    ranges.map((range) => unique(range).join('-')),
    LISTED_LINES,
  );
}

export function sampleOf({ deck, noteType, fields, tags }: NoteContent): Sample {
  const filled = Object.entries(fields).flatMap(([name, text]) =>
    text ? [[name, abbreviate(text, SAMPLE_LENGTH)] as const] : [],
  );
  return { deck, modelName: noteType, fields: Object.fromEntries(filled), tags };
}
