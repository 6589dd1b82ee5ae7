import { Inject, Injectable } from '@nestjs/common';
import { z } from 'zod';
import { DeckPort } from '@/anki/ports/decks';
import { NotePort } from '@/anki/ports/notes';
import { fieldTexts, ShownTexts } from '@/changes/shown-texts';
import { CONFIG, type Config } from '@/config/config';
import { invalid, messageOf } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome, unique } from '@/core/lists';
import { counted, rounded } from '@/core/numbers';
import { Documents } from '@/features/documents/documents';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { explainNoMatch } from '@/features/selection/search-hints';
import { inDecks } from '@/text/search';
import { ModelStore } from './model-store';
import { type ModelName, vectorFileOf } from './models';
import { NoteIndex } from './note-index';
import type { Question, Ranking } from './note-index.worker';
import { VectorMaker } from './vector-maker';

const MAX_TOPICS = 100;
/** The rest of a longer topic or page is not looked at. */
const MAX_TOPIC_LENGTH = 5000;

/** A search for the cards in each state. A buried card counts as what it was before. */
const STATES = {
  new: 'is:new -is:suspended',
  learning: 'is:learn -is:suspended',
  review: 'is:review -is:learn -is:suspended',
  suspended: 'is:suspended',
};
const state = z.enum(['new', 'learning', 'review', 'suspended', 'mixed']);

export const matchNotesInput = {
  topics: z.array(z.string().trim().min(1)).min(1).max(MAX_TOPICS).optional(),
  path: z.string().min(1).optional().describe('A document: each page is a topic'),
  pages: param.pages,
  deck: param.name.optional(),
  query: z.string().optional(),
  limit: param.limit(5, 50),
};
export const matchNotesOutput = {
  topics: z.array(
    z.object({
      topic: out.text,
      page: out.number.optional(),
      notes: z.array(z.object({ noteId: out.number, text: out.text, score: out.number, state })),
    }),
  ),
  byMeaning: out.number,
};

type Request = InputOf<typeof matchNotesInput>;
export type Matches = OutputOf<typeof matchNotesOutput>;

interface Topic {
  topic: string;
  page?: number;
}

/** Ranks notes for each topic, by words and, as far as their vectors are made, by meaning. */
@Injectable()
export class NoteMatching {
  constructor(
    private readonly notes: NotePort,
    private readonly decks: DeckPort,
    private readonly documents: Documents,
    private readonly index: NoteIndex,
    private readonly models: ModelStore,
    private readonly vectors: VectorMaker,
    private readonly shownTexts: ShownTexts,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** `topicsLeft` are the pages past the limit. */
  async match(request: Request): Promise<Matches & { topicsLeft: Topic[] }> {
    const [all, ids, file] = await Promise.all([
      this.topicsOf(request),
      this.select(request),
      this.index.locate(),
    ]);
    const topics = all.slice(0, MAX_TOPICS);
    const rank = this.ranker(file, {
      ids,
      topics: topics.map(({ topic }) => topic.slice(0, MAX_TOPIC_LENGTH)),
      limit: request.limit,
    });
    const isWhole = !request.deck && !request.query?.trim();
    // Anki takes about as long to tell of edits as ranking does, and there are often none.
    const [early, edited] = await Promise.all([
      rank(),
      isWhole ? this.index.updateWhole(file, ids) : this.index.update(file, ids),
    ]);
    const { model, matches, total, compared, problem } = edited > 0 ? await rank() : early;

    const [stateOf] = await Promise.all([
      this.statesOf(unique(matches.flat().map(({ noteId }) => noteId))),
      model && this.vectors.start({ file, model, ids, isWhole }),
      // After a few edits the catalog is saved later. A long read must not be lost if the server stops now.
      edited > 100 && this.index.worker.call('save', [file]),
    ]);
    let hint: string | undefined;
    if (total === 0) {
      hint = await explainNoMatch(request.query ?? '', this.decks);
      hint ??= 'The selection has no notes with text.';
    } else if (compared < total) {
      hint = `${total - compared} of ${counted(total, 'note')} had to be matched by words alone, which misses other wordings. ${this.obstacle(model, problem)}`;
    }
    return {
      topics: topics.map((topic, at) => ({
        ...topic,
        notes: (matches[at] ?? []).flatMap(({ noteId, text, score }) => {
          const state = stateOf.get(noteId);
          return state ? { noteId, text, score: rounded(score), state } : [];
        }),
      })),
      byMeaning: Math.floor((100 * compared) / (total || 1)) / 100,
      hint,
      topicsLeft: all.slice(MAX_TOPICS),
    };
  }

  private async topicsOf({ topics, path, pages }: Request): Promise<Topic[]> {
    if (topics && !path && !pages) return topics.map((topic) => ({ topic }));
    if (topics || !path) throw invalid('Give either topics, or path with optional pages.');
    const read = await this.documents.read({ path }, pages);
    const blank = read.filter(({ text }) => !text.trim()).map(({ page }) => page);
    if (blank.length > 0)
      currentJob().warn(`These pages have no text, and are left out: ${listSome(blank)}.`);
    return read.flatMap(({ page, text }) => (text.trim() ? { topic: text, page } : []));
  }

  private async select({ deck, query }: Request): Promise<number[]> {
    const tree = deck === undefined ? undefined : await this.decks.tree();
    const inDeck = tree && inDecks(tree.withSubdecks(tree.get(deck ?? '')));
    return this.notes.find([inDeck, query?.trim() && `(${query})`].filter(Boolean).join(' '));
  }

  /** Ranks the notes as the catalog has them. The topics' vectors are made once, however often it is called. */
  private ranker(
    file: string,
    question: Question,
  ): () => Promise<Ranking & { model?: ModelName; problem?: string }> {
    const { worker } = this.index;
    const { home, matchByMeaning } = this.config;
    const made: Partial<Record<ModelName, Promise<Float32Array[]>>> = {};
    return async () => {
      const model = matchByMeaning
        ? await worker.call('modelFor', [file, question.ids, question.topics])
        : undefined;
      let meaning: Question['meaning'];
      let problem: string | undefined;
      try {
        if (model && (made[model] || this.models.has(model))) {
          const topics = await (made[model] ??= this.models.embed(model, question.topics));
          meaning = { vectorFile: vectorFileOf(home, model), topics };
        }
      } catch (error) {
        currentJob().signal?.throwIfAborted();
        problem = `The model did not run (${messageOf(error)})`;
      }
      return { model, problem, ...(await worker.call('rank', [file, { ...question, meaning }])) };
    };
  }

  private async statesOf(ids: number[]): Promise<Map<number, z.output<typeof state>>> {
    const names = Object.keys(STATES) as (keyof typeof STATES)[];
    const [notes, ...found] = await Promise.all([
      this.notes.read(ids),
      ...names.map((name) => this.notes.among(ids, STATES[name])),
    ]);
    for (const note of notes.values()) this.shownTexts.rememberIfNew(fieldTexts(note));
    return new Map(
      [...notes.keys()].map((id) => {
        const [first = 'mixed', second] = names.filter((_, at) => found[at]?.has(id));
        return [id, second ? 'mixed' : first];
      }),
    );
  }

  /** Why some notes were not compared by meaning. */
  private obstacle(model?: ModelName, problem = this.vectors.problem): string {
    if (!model) return 'ANKI_MCP_MATCH_BY_MEANING is off.';
    const { done, total } = this.models.progressOf(model);
    if (done > 0) return `The model is being downloaded (${done} of ${total} MB). Ask again later.`;
    if (problem) return `${problem}. The next call tries again.`;
    return this.models.has(model)
      ? 'They are being indexed. Ask again later.'
      : 'The model must be downloaded, and its hub has not answered yet.';
  }
}
