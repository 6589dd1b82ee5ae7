import { Inject, Injectable } from '@nestjs/common';
import { z } from 'zod';
import { PortChoice } from '@/anki/port-choice';
import { StudyPort } from '@/anki/ports/study';
import { CONFIG, type Config } from '@/config/config';
import { INSTALL_ADDON } from '@/core/advice';
import { Failure } from '@/core/failure';
import { type Client, conflictSchema, currentJob } from '@/core/job';
import { pageOf, type Paging } from '@/core/lists';
import { Spool } from '@/core/spool';
import type { Change, Plan } from './change';
import { listConflicts, subjectOf } from './conflict';
import { type Collection, Journal } from './journal';
import type { Header } from './journal-entry';
import { laterFacts } from './later-changes';
import { Undo } from './undo';
import { WriteRunner } from './write-runner';

export const listChangesOutput = {
  changes: z.array(
    z.object({
      changeId: z.string(),
      at: z.string(),
      tool: z.string(),
      summary: z.string(),
      undoable: z.boolean(),
      undone: z.boolean().optional(),
      interrupted: z.boolean().optional(),
    }),
  ),
  total: z.number(),
  hasMore: z.boolean(),
};

export const undoChangeInput = {
  changeId: z.string().trim().min(1).optional(),
  force: z.boolean().optional(),
  dryRun: z.boolean().optional(),
};
export const undoChangeOutput = {
  summary: z.string(),
  restored: z.number(),
  conflictCount: z.number().optional(),
  conflicts: z.array(conflictSchema),
  differs: z.array(z.string()).optional(),
};

type ChangeList = z.output<z.ZodObject<typeof listChangesOutput>>;
type UndoRequest = z.output<z.ZodObject<typeof undoChangeInput>>;
type UndoResult = z.output<z.ZodObject<typeof undoChangeOutput>>;

@Injectable()
export class History {
  constructor(
    private readonly journal: Journal,

    private readonly runner: WriteRunner,
    private readonly choice: PortChoice,
    private readonly study: StudyPort,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async list(paging: Paging): Promise<ChangeList> {
    const [collection, latestRating] = await Promise.all([
      this.journal.collection(),
      this.study.latestRating(),
    ]);
    const all = [];
    for await (const found of this.walk(collection)) all.push(found);
    const { page, hasMore } = pageOf(all, paging);
    const changes = page.map(({ header, isUndone }) => ({
      changeId: header.id,
      at: new Date(header.at).toISOString(),
      tool: header.tool,
      summary: header.summary,
      undoable: header.undoable && (header.rating === undefined || header.rating === latestRating),
      undone: isUndone || undefined,
      interrupted: !header.complete || undefined,
    }));
    return { changes, total: all.length, hasMore };
  }

  async undo(request: UndoRequest): Promise<UndoResult> {
    const report = await Spool.using(this.config.home, (spool) =>
      this.runner.run(() => this.plan(request, spool), request),
    );
    const { made: changes, conflicts } = report.splitByConflict();
    if (changes.length === 0) {
      const state =
        conflicts.length > 0
          ? 'Nothing was undone: see conflicts, some of which force can overrule.'
          : 'That change is undone already, as far as it can be.';
      currentJob().warn(`${state} For an earlier change, pass its changeId from listChanges.`);
    }
    return {
      summary: `${report.dryRun ? 'Dry run, nothing changed. ' : ''}${report.plan.summary}`,
      restored: countRestored(changes),
      ...listConflicts(conflicts),
      differs: report.plan.differs,
    };
  }

  private async plan(
    { changeId, force = false }: UndoRequest,
    spool: Spool,
  ): Promise<Plan & Pick<UndoResult, 'differs'>> {
    const [collection, ports] = await Promise.all([
      this.journal.collection(),
      this.choice.current(),
    ]);
    const { header, since } = await this.find(collection, changeId);
    if (!header.undoable) {
      throw new Failure(
        'unsupported',
        `"${header.summary}" cannot be undone.`,
        header.rating === undefined
          ? 'For an earlier change, pass its changeId from listChanges.'
          : `With our add-on, a rating can be undone. ${INSTALL_ADDON}`,
      );
    }

    const entry = await collection.folder.read(header.id);
    const later = await laterFacts(entry, since.toReversed(), collection.folder);
    const undo = new Undo(entry, collection.names, { force, spool, later });
    await undo.reverse(
      entry.changes.filter((change) => !('isPutBack' in change)),
      ports,
    );
    const { changes, conflicts } = undo;
    const summary = header.undoes
      ? header.summary.replace(/^(Undo|Redo)/, oppositeVerb)
      : `Undo: ${header.summary}`;
    const undoes = { id: header.id, knownSince: since.map(({ id }) => id) };
    // An empty plan skips the journal's check, and another server's undo would look like user edits.
    if (changes.length === 0) await this.journal.refuseIfBeingUndone(undoes, collection);
    const differs = undo.differenceList.length > 0 ? undo.differenceList : undefined;
    return { summary, changes, skipped: conflicts, differs, undoes };
  }

  /** The entry, and those that came after it. */
  private async find(
    collection: Collection,
    changeId?: string,
  ): Promise<{ header: Header; since: Header[] }> {
    const client = currentJob().origin?.client;
    const since: Header[] = [];
    const unfinishedUndos = new Map<string | undefined, string>();
    for await (const { header, isUndone } of this.walk(collection)) {
      // Without an id, each call undoes the next older change.
      const isNext =
        !isUndone && !header.undoes && header.rating === undefined && header.tool !== 'sync';
      if (changeId ? header.id === changeId : isNext && isSameClient(header.client, client)) {
        const unfinished = unfinishedUndos.get(header.id);
        if (!unfinished) return { header, since };
        throw new Failure(
          'conflict',
          'An undo of this change is under way or was interrupted, and doing it again could double some notes.',
          `Undo ${unfinished} first if it stays unfinished, then repeat this call.`,
        );
      }
      if (!header.complete && header.movesIds && !isUndone)
        unfinishedUndos.set(header.undoes, header.id);
      since.push(header);
    }
    throw new Failure(
      'notFound',
      changeId
        ? `This collection has no change ${changeId}.`
        : 'This client has made no change that is left to undo.',
      'listChanges gives the changes of the last 90 days, from every client.',
    );
  }

  /** Newest first. An entry counts as undone only if its undo finished and was not itself undone. */
  private async *walk(
    collection: Collection,
  ): AsyncGenerator<{ header: Header; isUndone: boolean }> {
    const undone = new Set<string>();
    for await (const header of this.journal.headers(collection)) {
      const isUndone = undone.has(header.id);
      const isFinished = header.complete && !header.partial;
      if (header.undoes && isFinished && !isUndone) undone.add(header.undoes);
      yield { header, isUndone };
    }
  }
}

const oppositeVerb = (verb: string): string => (verb === 'Undo' ? 'Redo' : 'Undo');

/** Counts the notes, or else the cards, or else other subjects. Decks and files that notes need are not counted. */
function countRestored(changes: Change[]): number {
  const ids = (key: 'noteId' | 'cardId'): number =>
    new Set(changes.flatMap((change) => (change as { [K in typeof key]?: number })[key] ?? []))
      .size;
  return (
    ids('noteId') ||
    ids('cardId') ||
    new Set(changes.map((change) => subjectOf(change).name ?? change)).size
  );
}

/** A client that starts its own server still counts as the same after a restart, once the old server has exited. */
function isSameClient(writer: Client | undefined, caller: Client | undefined): boolean {
  if (writer?.name !== caller?.name || writer?.session !== caller?.session) return false;
  return writer?.pid === caller?.pid || (!!writer?.pid && !!caller?.pid && !isRunning(writer.pid));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
