import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { NoteInfo } from '@/anki/client/actions/replies';
import { AnkiClient } from '@/anki/client/client';
import { fieldsOf, NotePort } from '@/anki/ports/notes';
import { CONFIG, type Config } from '@/config/config';
import { chunksOf, type Pace } from '@/core/chunks';
import { keyFor } from '@/core/files';
import { currentJob, runJob } from '@/core/job';
import { LazyWorker } from '@/core/lazy-worker';
import type { NoteFields } from './catalog';
import type { IndexMethods } from './note-index.worker';
import { THRIFTY_HEAP } from './worker-limits';

const CHECKING: Pace = { first: 2000, label: 'Looking for edits' };
const READING: Pace = { first: 500, label: 'Reading notes' };
/** After a request in the background, Anki is left alone for this many times as long. */
const REST_FACTOR = 6;
/** Anki keeps a note's time in seconds, so a further edit of a note this fresh might not show. */
const UNSETTLED_SECONDS = 2;

type Chunking = (ids: number[], pace: Pace) => Iterable<number[]> | AsyncIterable<number[]>;

/** Keeps the catalog of the notes' texts, which lives in a worker, in step with Anki. */
@Injectable()
export class NoteIndex implements OnModuleDestroy {
  readonly worker = new LazyWorker<IndexMethods>('note-index', { resourceLimits: THRIFTY_HEAP });
  private readonly shutdown = new AbortController();
  private wholeUpdate?: Promise<void>;

  constructor(
    private readonly anki: AnkiClient,
    private readonly notes: NotePort,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** The catalog's file for the collection that is open. */
  async locate(): Promise<string> {
    const profile = keyFor(await this.anki.call('getMediaDirPath'));
    return join(this.config.home, 'index', `${profile}.notes`);
  }

  /** Reads those of these notes that are new or were edited, wherever that was. Gives their number. */
  async update(file: string, ids: number[], chunking: Chunking = chunksOf): Promise<number> {
    const times = await this.worker.call('modTimes', [file, ids]);
    const known = new Map(ids.map((id, at) => [id, times[at]]));
    const outdated = new Set(ids);
    for await (const notes of chunking(
      ids.filter((id) => known.get(id) !== undefined),
      CHECKING,
    )) {
      for (const now of await this.anki.call('notesModTime', { notes }))
        if (now && now.mod === known.get(now.noteId)) outdated.delete(now.noteId);
    }
    // The worker takes in one chunk while Anki reads the next.
    let previous: NoteFields[] = [];
    for await (const notes of chunking([...outdated], READING)) {
      const [read] = await Promise.all([
        this.anki.call('notesInfo', { notes }),
        this.worker.call('put', [file, previous]),
      ]);
      previous = read.flatMap((note) => (note ? indexedFields(note) : []));
    }
    await this.worker.call('put', [file, previous]);
    return outdated.size;
  }

  /** `ids` are all the notes that the collection has. */
  async updateWhole(file: string, ids: number[], chunking?: Chunking): Promise<number> {
    const listedAt = Date.now();
    const count = await this.update(file, ids, chunking);
    await this.worker.call('keepOnly', [file, ids, listedAt]);
    return count;
  }

  /** The same in small requests with long pauses, so that neither Anki's user nor a tool call notices. */
  updateGently(file: string): Promise<void> {
    return (this.wholeUpdate ??= this.detached(async () => {
      this.shutdown.signal.throwIfAborted();
      await this.updateWhole(file, await this.notes.find(''), gently);
      await this.worker.call('save', [file]);
    }).finally(() => (this.wholeUpdate = undefined)));
  }

  /** Runs work that outlives the present call. Its job's signal says when the server stops. */
  detached<T>(work: () => T): T {
    const ignore = (): void => undefined;
    return runJob({ signal: this.shutdown.signal, progress: ignore, warn: ignore }, work);
  }

  onModuleDestroy(): void {
    this.shutdown.abort();
  }
}

export function indexedFields(note: NoteInfo): NoteFields {
  const isSettled = Math.abs(Date.now() / 1000 - (note.mod ?? 0)) > UNSETTLED_SECONDS;
  const mod = isSettled ? note.mod : undefined;
  return { noteId: note.noteId, mod, fields: [...fieldsOf(note).values()] };
}

async function* gently(ids: number[], { first: size }: Pace): AsyncGenerator<number[]> {
  const { signal } = currentJob();
  let restMs = 0;
  for (let at = 0; at < ids.length; at += size) {
    await sleep(restMs, undefined, { signal });
    const started = performance.now();
    yield ids.slice(at, at + size);
    restMs = Math.min((performance.now() - started) * REST_FACTOR, 5000);
  }
}
