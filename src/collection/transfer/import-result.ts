import { abbreviate } from '@/content/clip';
import { hasCloze } from '@/content/cloze';
import type { Parsed, Problem } from '@/content/note-files/parsed';
import { currentJob } from '@/core/job';
import { ascending, groupBy, listSome, unique } from '@/core/lists';
import { batchOutcome } from '../batch-outcome';
import type { NoteContent } from '../write/change';
import type { Report } from '../write/report';
import type { ImportPlan } from './import-planner';
import { type Imported, SAMPLE_LENGTH, SAMPLES } from './import-request';
import type { Fate } from './row-fates';

const LISTED_REASONS = 50;
const LISTED_LINES = 500;

const SKIPPED_BECAUSE = {
  note: (lines: string) =>
    `Each of these lines differs from its note in Anki, and is skipped: ${lines}. Pass onDuplicate: "update" to change the notes.`,
  otherDeck: (lines: string) =>
    `Each of these lines differs from a note with its first field in another deck, and is skipped: ${lines}. To add them, import them with onDuplicate: "add". To change those notes, pass "update" and their deck.`,
  row: (lines: string) =>
    `Lines that have an earlier one's first field but other text or tags are skipped: ${lines}. onDuplicate "add" keeps them.`,
};

/** Counts what became of each row, and lists the lines that are in no note. */
export function importResult(report: Report<ImportPlan>, parsed: Parsed): Imported {
  const problems = [...parsed.problems, ...report.plan.problems];
  const sound: Fate[] = [];
  for (const fate of report.plan.fates) {
    const { changes, failure: refusal } = fate.repeats ?? fate;
    const failure = refusal ?? report.failureOf(changes);
    if (!failure) sound.push(fate);
    // Somebody else added the note while the import ran.
    else if (!refusal && failure.code === 'duplicate') sound.push({ line: fate.line, changes: [] });
    else if (!fate.repeats) problems.push({ line: fate.line, reason: failure.explanation });
    else
      problems.push({
        line: fate.line,
        reason: `It repeats line ${fate.repeats.line}, which failed.`,
      });
  }
  problems.sort((a, b) => a.line - b.line);
  const written = sound.filter(({ changes }) => changes.length > 0);
  const created = written.filter(({ changes }) => changes[0]?.kind === 'noteAddition').length;
  const [updated, skipped] = [written.length - created, sound.length - written.length];

  const differing = sound.flatMap(({ line, differs }) => (differs ? { line, ...differs } : []));
  for (const [from, rows] of groupBy(differing, (row) => row.from))
    currentJob().warn(SKIPPED_BECAUSE[from](listSome(rows.map(({ line }) => line))));
  const backless = written.filter(isBackless).map(({ line }) => line);
  if (backless.length > 0)
    currentJob().warn(
      `These lines fill only the first field of their note: ${listSome(backless)}.`,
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
    problems: listed(problems),
    failedLines: problems.length > LISTED_REASONS ? rangesOf(problems) : undefined,
    differing: differing.length > 0 ? listed(differing) : undefined,
    differingLines: differing.length > LISTED_REASONS ? rangesOf(differing) : undefined,
    detected: {
      ...parsed.detected,
      linesWithNoCard: unused.length > 0 ? unused.slice(0, LISTED_LINES) : undefined,
      linesWithNoCardCount: unused.length > LISTED_LINES ? unused.length : undefined,
    },
    samples: (written.length > 0 ? written : sound)
      .flatMap(({ note }) => note ?? [])
      .slice(0, SAMPLES)
      .map(sampleOf),
    hasMore: hasMore || undefined,
  };
}

/** Such a row is often a title, or was not split where it should be. */
function isBackless({ changes: [change] }: Fate): boolean {
  if (change?.kind !== 'noteAddition') return false;
  const texts = Object.values(change.after.fields);
  return texts.length > 1 && texts.filter(Boolean).length === 1 && !texts.some(hasCloze);
}

function listed(rows: Problem[]): Problem[] {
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

function sampleOf({ deck, noteType, fields, tags }: NoteContent): Imported['samples'][number] {
  const filled = Object.entries(fields).flatMap(([name, text]) =>
    text ? [[name, abbreviate(text, SAMPLE_LENGTH)] as const] : [],
  );
  return { deck, modelName: noteType, fields: Object.fromEntries(filled), tags };
}
