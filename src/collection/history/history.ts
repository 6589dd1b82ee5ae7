import { Inject, Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { CONFIG, type Config } from '@/config/config';
import { Failure } from '@/core/failure';
import { type Client, type Conflict, currentJob } from '@/core/job';
import { pageOf, type Paging } from '@/core/lists';
import { Spool } from '../media/spool';
import type { Change, Plan } from '../write/change';
import { listConflicts } from '../write/conflict';
import { WriteRoad } from '../write/write-road';
import type { Header } from './entry';
import { type Collection, Journal } from './journal';
import { laterChanges } from './later-changes';
import { Reversals } from './reversals/reversals';
import { Undo } from './undo';

interface Listed {
  changeId: string;
  at: string;
  tool: string;
  summary: string;
  undoable: boolean;
  undone?: boolean;
  interrupted?: boolean;
}

interface UndoRequest {
  changeId?: string;
  force?: boolean;
  dryRun?: boolean;
}

interface Undone {
  summary: string;
  restored: number;
  conflictCount?: number;
  conflicts: Conflict[];
  differs?: string[];
}

@Injectable()
export class History {
  constructor(
    private readonly journal: Journal,
    private readonly reversals: Reversals,
    private readonly road: WriteRoad,
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async list(paging: Paging): Promise<{ changes: Listed[]; total: number; hasMore: boolean }> {
    const [collection, latestRating] = await Promise.all([
      this.journal.collection(),
      this.capabilities
        .has('engine.getLatestRating')
        .then((tells) => (tells ? this.anki.call('engine.getLatestRating') : null)),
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

  async undo(request: UndoRequest): Promise<Undone> {
    const report = await Spool.using(this.config.home, (spool) =>
      this.road.run(() => this.plan(request, spool), request),
    );
    const { made: changes, conflicts } = report.sparingConflicts();
    if (changes.length === 0) {
      const state =
        conflicts.length > 0
          ? 'Nothing was undone: see conflicts, some of which force can overrule.'
          : 'That change is undone already, as far as it can be.';
      currentJob().warn(`${state} For an earlier change, pass its changeId from listChanges.`);
    }
    return {
      summary: `${report.dryRun ? 'Dry run, nothing changed. ' : ''}${report.plan.summary}`,
      restored: thingsIn(changes),
      ...listConflicts(conflicts),
      differs: report.plan.differs,
    };
  }

  private async plan(
    { changeId, force = false }: UndoRequest,
    spool: Spool,
  ): Promise<Plan & Pick<Undone, 'differs'>> {
    const collection = await this.journal.collection();
    const { header, since } = await this.find(collection, changeId);
    if (!header.undoable) {
      throw new Failure(
        'unsupported',
        `"${header.summary}" cannot be undone.`,
        header.rating === undefined
          ? 'For an earlier change, pass its changeId from listChanges.'
          : 'A rating can be with our add-on: the user can run "anki-mcp install-addon".',
      );
    }

    const entry = await collection.folder.read(header.id);
    const later = await laterChanges(entry, since.toReversed(), collection.folder);
    const undo = new Undo(entry, collection.names, { force, spool, ...later });
    await this.reversals.plan(entry.changes, undo);
    const { changes, conflicts } = undo;
    const summary = header.undoes
      ? header.summary.replace(/^(Undo|Redo)/, flipped)
      : `Undo: ${header.summary}`;
    const undoes = { id: header.id, knownSince: since.map(({ id }) => id) };
    // With nothing to write the journal is not asked, and another server's undo would look like the user's work.
    if (changes.length === 0) await this.journal.yieldToRival(undoes, collection);
    const differs = undo.differences.size > 0 ? [...undo.differences] : undefined;
    return { summary, changes, spared: conflicts, differs, undoes };
  }

  /** The entry, and those that came after it. */
  private async find(
    collection: Collection,
    changeId?: string,
  ): Promise<{ header: Header; since: Header[] }> {
    const client = currentJob().origin?.client;
    const since: Header[] = [];
    const halfUndone = new Map<string | undefined, string>();
    for await (const { header, isUndone } of this.walk(collection)) {
      // With no id, each call goes one step further back.
      const isNext =
        !isUndone && !header.undoes && header.rating === undefined && header.tool !== 'sync';
      if (changeId ? header.id === changeId : isNext && isSame(header.client, client)) {
        const unfinished = halfUndone.get(header.id);
        if (!unfinished) return { header, since };
        throw new Failure(
          'conflict',
          'An undo of this change is under way or was interrupted, and doing it again could double some notes.',
          `Undo ${unfinished} first if it stays unfinished, then repeat this call.`,
        );
      }
      if (!header.complete && header.movesIds && !isUndone)
        halfUndone.set(header.undoes, header.id);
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

  /** Newest first. An undo does not count if it stopped halfway, or has been undone. */
  private async *walk(
    collection: Collection,
  ): AsyncGenerator<{ header: Header; isUndone: boolean }> {
    const undone = new Set<string>();
    for await (const header of this.journal.headers(collection)) {
      const isUndone = undone.has(header.id);
      const isWhole = header.complete && !header.partial;
      if (header.undoes && isWhole && !isUndone) undone.add(header.undoes);
      yield { header, isUndone };
    }
  }
}

const flipped = (verb: string): string => (verb === 'Undo' ? 'Redo' : 'Undo');

/** Notes and cards, if there are any: the decks and files that they need are not what a user counts. */
function thingsIn(changes: Change[]): number {
  const ids = (key: 'noteId' | 'cardId'): number =>
    new Set(changes.flatMap((change) => (change as { [K in typeof key]?: number })[key] ?? []))
      .size;
  return ids('noteId') || ids('cardId') || new Set(changes.map(subjectOf)).size;
}

function subjectOf(change: Change): unknown {
  if (change.kind === 'preset') return change.decks[0];
  return change.kind === 'options' ? change.deck : change;
}

/** A client that starts its own server is itself again after a restart, once that server has gone. */
function isSame(writer: Client | undefined, caller: Client | undefined): boolean {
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
