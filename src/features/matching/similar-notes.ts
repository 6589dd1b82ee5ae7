import { Injectable } from '@nestjs/common';
import { NotePort } from '@/anki/ports/notes';
import { messageOf } from '@/core/failure';
import { unique } from '@/core/lists';
import { log } from '@/core/log';
import { preview } from '@/text/clip';
import type { IndexMethods } from './note-index.worker';
import { indexedFields, NoteIndex } from './note-index';

/** A collection of up to this many notes is checked for edits before every search. */
const ALWAYS_CHECKED = 500;
/** Up to this many, a search waits for a check that is due. A larger collection is checked afterwards. */
const WAITED_FOR = 5000;
const CHECK_EVERY_MS = 60_000;

export interface Similarities<Draft> {
  of: Map<Draft, { similarTo: number; similarText: string }>;
  /** Why no search was made. */
  hint?: string;
}

/** Call it after the write, with what became of each draft. */
export type FinishSearch<Draft> = (
  outcomeOf: (draft: Draft) => { status: string; noteId?: number },
) => Promise<Similarities<Draft>>;

interface Found {
  file?: string;
  /** For each draft. Absent if no search was made. */
  alike?: ReturnType<IndexMethods['confirm']>;
  hint?: string;
}

/** Finds the notes that say nearly what new ones do. It compares words, and needs no model. */
@Injectable()
export class SimilarNotes {
  private lastCheck = { file: '', at: 0 };

  constructor(
    private readonly index: NoteIndex,
    private readonly notes: NotePort,
  ) {}

  /** Starts a search beside the write of these drafts, given with their fields. It never fails the write. */
  search<Draft>(drafts: Map<Draft, string[]>): FinishSearch<Draft> {
    const search = this.index
      .detached(() => this.find([...drafts.values()]))
      .catch((error): Found => ({
        hint: `Similar notes were not looked for: ${messageOf(error)}`,
      }));

    return async (outcomeOf) => {
      const { file, alike, hint } = await search;
      const all = [...drafts].map(([draft, fields]) => ({ draft, fields, ...outcomeOf(draft) }));
      const added = all.flatMap(({ noteId, fields, status }) =>
        noteId && status === 'created' ? { noteId, fields } : [],
      );
      if (file) void this.catchUp(file, added);
      const isNew = new Set(added.map(({ noteId }) => noteId));
      const pairs = all.flatMap(({ draft, status }, at) => {
        const note = status === 'created' && alike?.[at]?.find(({ noteId }) => !isNew.has(noteId));
        return note
          ? [[draft, { similarTo: note.noteId, similarText: preview([note.text]) }] as const]
          : [];
      });
      return { of: new Map(pairs), hint };
    };
  }

  private async find(drafts: string[][]): Promise<Found> {
    if (drafts.length === 0) return {};
    const { worker } = this.index;
    const file = await this.index.locate();
    const size = await worker.call('size', [file]);
    if (!size || size <= ALWAYS_CHECKED || (size <= WAITED_FOR && this.isCheckDue(file))) {
      const ids = await this.notes.find('');
      if (ids.length > WAITED_FOR) {
        const hint =
          'Similar notes were not looked for this time: the collection is still being read.';
        return { file, hint };
      }
      await this.index.updateWhole(file, ids);
      this.lastCheck = { file, at: Date.now() };
    }
    // The catalog may be behind, so only a note's present text counts.
    const candidates = await worker.call('candidatesFor', [file, drafts]);
    const notes = await this.notes.read(unique(candidates.flat()));
    const checks = drafts.map((draft, at) => ({
      draft,
      candidates: (candidates[at] ?? []).flatMap((id) => notes.get(id) ?? []).map(indexedFields),
    }));
    const [alike] = await Promise.all([
      worker.call('confirm', [checks]),
      worker.call('remove', [file, candidates.flat().filter((id) => !notes.has(id))]),
    ]);
    return { file, alike };
  }

  /** Makes the next search know of the notes just added, and of what was edited elsewhere. */
  private async catchUp(
    file: string,
    added: { noteId: number; fields: string[] }[],
  ): Promise<void> {
    try {
      await this.index.worker.call('put', [file, added]);
      if (!this.isCheckDue(file)) return;
      this.lastCheck = { file, at: Date.now() };
      await this.index.updateGently(file);
    } catch (error) {
      log.debug({ err: error }, 'The index of notes was not brought up to date');
    }
  }

  private isCheckDue(file: string): boolean {
    return file !== this.lastCheck.file || Date.now() - this.lastCheck.at > CHECK_EVERY_MS;
  }
}
