import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client/client';
import { Abilities } from '@/anki/ports/abilities';
import { CONFIG, type Config } from '@/config/config';
import { CHECK_DATA_FOLDER } from '@/core/advice';
import { Failure, messageOf } from '@/core/failure';
import { keyFor } from '@/core/files';
import { currentJob } from '@/core/job';
import { ascending } from '@/core/lists';
import { log } from '@/core/log';
import { abbreviate } from '@/text/clip';
import type { Change, Plan } from './change';
import {
  type Entry,
  type Header,
  JOURNAL_FORMAT,
  type Names,
  type JournalFacts,
} from './journal-entry';
import { JournalFolder } from './journal-folder';
import { kindOf, journalFactsOf } from './kinds';

const FINGERPRINT_LENGTH = 30;
const PRUNE_EVERY_MS = 3_600_000;
/** An entry with more changes than this, or with media, can take the journal past its size. */
const LARGE_ENTRY = 1000;
const NO_NAMES: Names = { decks: {}, noteTypes: {} };

/** The collection that Anki has open now. */
export interface Collection {
  folder: JournalFolder;
  fingerprint: number[];
  names: Names;
}

type Finish = (made: Change[], state: Pick<Header, 'complete' | 'partial'>) => Promise<void>;

/** Records each write before it is applied. */
@Injectable()
export class Journal {
  private lastTime = 0;
  private prunedAt = 0;

  constructor(
    private readonly anki: AnkiClient,
    private readonly abilities: Abilities,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** Asked for each write, since the user can switch profiles. It rides in the plan's first request. */
  async collection(): Promise<Collection> {
    const [mediaFolder, noteTypes, decks] = await Promise.all([
      this.anki.call('getMediaDirPath'),
      this.anki.call('modelNamesAndIds'),
      this.anki.call('deckNamesAndIds'),
    ]);
    return {
      folder: new JournalFolder(join(this.config.home, 'journal', keyFor(mediaFolder))),
      fingerprint: ascending(Object.values(noteTypes)).slice(0, FINGERPRINT_LENGTH),
      names: { decks, noteTypes },
    };
  }

  /** Newest first. */
  async *headers({ folder, fingerprint }: Collection): AsyncGenerator<Header> {
    for (const id of await folder.ids()) {
      const header = await folder.header(id);
      if (header && overlap(header.fingerprint, fingerprint) > 0.5) yield header;
    }
  }

  async begin(plan: Plan, collection: Collection): Promise<Finish> {
    const { folder, fingerprint, names } = collection;
    const job = currentJob();
    if (!job.origin) return () => Promise.resolve(); // Nobody asked for it: an automatic sync.

    const { changes, undoes } = plan;
    const facts = changes.map(journalFactsOf);
    const rates = facts.some(({ reviewId }) => reviewId !== undefined);
    const isRating = rates && !undoes;
    const hasWayBack = changes.every((change) => kindOf(change).undo);
    const header: Header = {
      format: JOURNAL_FORMAT,
      id: this.nextId(),
      at: Date.now(),
      tool: job.origin.tool,
      summary: abbreviate(plan.summary, 200),
      client: job.origin.client && {
        ...job.origin.client,
        name: abbreviate(job.origin.client.name, 100),
      },
      fingerprint,
      undoable: hasWayBack && (!rates || (await this.abilities.has('undo a rating'))),
      complete: false,
      undoes: undoes?.id,
      movesIds: facts.some(({ newIds }) => newIds),
      changesFields: facts.some(({ field }) => field),
      changesTemplates: facts.some(({ template }) => template),
      rating: isRating ? 0 : undefined,
    };
    const entry: Entry = { header, names: isRating ? NO_NAMES : names, changes };
    await folder
      .keepMedia(entry)
      .then(() => folder.write(entry))
      .catch((error: unknown) => {
        throw new Failure(
          'ankiError',
          `Nothing was changed, because the journal cannot be written: ${messageOf(error)}`,
          CHECK_DATA_FOLDER,
        );
      });
    if (undoes) await this.refuseIfBeingUndone(undoes, collection, header.id);
    job.tell?.({ changeId: header.id, undoable: header.undoable && undefined });

    return async (made, state) => {
      const known = made.map(journalFactsOf);
      const rating = isRating ? (known[0]?.reviewId ?? 0) : undefined;
      const movesIds = known.some(({ newIds }) => newIds);
      const finished = {
        ...entry,
        header: { ...header, ...state, movesIds, rating },
        changes: made,
      };
      if (made.length === 0) job.tell?.({ changeId: undefined, undoable: undefined });
      // The write is made, and the entry as it stands can still undo it.
      await (made.length > 0 ? folder.write(finished) : folder.remove(header.id)).catch(logged);
      this.pruneSometimes(folder, known);
    };
  }

  /** Each server writes its entry and then looks for another's, so two can never both go ahead. */
  async refuseIfBeingUndone(
    undone: NonNullable<Plan['undoes']>,
    collection: Collection,
    ownId?: string,
  ): Promise<void> {
    for await (const { id, undoes } of this.headers(collection)) {
      if (id === undone.id) return;
      if (undoes !== undone.id || id === ownId || undone.knownSince.includes(id)) continue;
      if (ownId) await collection.folder.remove(ownId);
      throw new Failure(
        'conflict',
        'Another client has just begun to undo the same change.',
        'listChanges shows whether it is undone.',
      );
    }
  }

  private nextId(): string {
    this.lastTime = Math.max(Date.now(), this.lastTime + 1);
    return this.lastTime.toString(36).padStart(9, '0') + randomBytes(2).toString('hex');
  }

  private pruneSometimes(folder: JournalFolder, made: JournalFacts[]): void {
    const isLarge = made.length > LARGE_ENTRY || made.some(({ replacedFile }) => replacedFile);
    if (!isLarge && Date.now() - this.prunedAt < PRUNE_EVERY_MS) return;
    this.prunedAt = Date.now();
    folder.prune().catch(logged);
  }
}

/** The share of the shorter list that is in the other. Note types come and go, but seldom most of them. */
function overlap(a: number[], b: number[]): number {
  return a.filter((id) => b.includes(id)).length / Math.min(a.length, b.length);
}

function logged(error: unknown): void {
  log.warn({ err: error }, 'The journal could not be brought up to date');
}
