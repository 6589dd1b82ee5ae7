import { dirname } from 'node:path';
import { removeAbandoned } from '@/core/folders';
import { spread } from '@/core/lists';
import { serve } from '@/core/worker-side';
import { Catalog, type NoteFields } from './catalog';
import { areAlike, claimOf, contentOf } from './claim';
import { overlapping } from './claim-search';
import { seemsForeign } from './foreign-text';
import type { ModelName } from './models';
import { oneLine, shownText } from './note-text';
import { bestOf, type Match, meaningScores, wordScores } from './ranking';
import { hashOf, termsOf } from './terms';
import { VectorFile } from './vector-file';

const SAVE_AFTER_MS = 5000;
const LANGUAGE_SAMPLE = 500;
const CANDIDATES = 5;

let catalog: Catalog | undefined;
let vectorFile: VectorFile | undefined;
let saveTimer: NodeJS.Timeout | undefined;

function open(file: string): Catalog {
  if (catalog?.file !== file) catalog = new Catalog(file);
  return catalog;
}

async function openVectors(file: string): Promise<VectorFile> {
  if (vectorFile?.file !== file) vectorFile = new VectorFile(file);
  await vectorFile.catchUp();
  return vectorFile;
}

/** A catalog that cannot be saved is only slower to get next time. */
async function save(changed: Catalog): Promise<void> {
  await changed
    .save()
    .then(() => removeAbandoned(dirname(changed.file), '.'))
    .catch(() => undefined);
}

function change(file: string, edit: (catalog: Catalog) => void): void {
  const changed = open(file);
  edit(changed);
  clearTimeout(saveTimer);
  saveTimer = setTimeout(() => void save(changed), SAVE_AFTER_MS);
}

const claimOfFields = (fields: string[]): string[] => claimOf(fields, fields.map(shownText));

export interface Question {
  ids: number[];
  topics: string[];
  limit: number;
  meaning?: { vectorFile: string; topics: Float32Array[] };
}

export interface Ranking {
  matches: Match[][];
  /** How many of the notes have text, and how many of those were compared by meaning. */
  total: number;
  compared: number;
}

/** Each takes the catalog's file first, since the worker may have been started again since the last call. */
const methods = {
  /** `undefined` until it has had the whole collection. */
  size: (file: string) => (open(file).isWhole ? open(file).entries.size : undefined),
  modTimes: (file: string, ids: number[]) => ids.map((id) => open(file).entries.get(id)?.mod),
  put: (file: string, notes: NoteFields[]) => change(file, (opened) => opened.put(notes)),
  remove: (file: string, ids: number[]) => change(file, (opened) => opened.remove(ids)),
  keepOnly: (file: string, ids: number[], listedAt: number) =>
    change(file, (opened) => opened.keepOnly(ids, listedAt)),
  save: (file: string) => save(open(file)),

  /** The model for these notes, or for all. `undefined` if none has text. */
  modelFor(file: string, ids?: number[], topics: string[] = []): ModelName | undefined {
    const notes = open(file).select(ids);
    if (notes.length === 0) return undefined;
    if (seemsForeign(spread(notes, LANGUAGE_SAMPLE).map(({ text }) => text))) return 'multilingual';
    if (!seemsForeign(topics)) return 'english';
    // "Café au lait spots" is English, if English notes have those words.
    const unknown = new Set(topics.flatMap(termsOf));
    const total = unknown.size;
    for (const { terms } of notes) for (const term of terms) unknown.delete(term);
    return unknown.size > total / 2 ? 'multilingual' : 'english';
  },

  async rank(file: string, { ids, topics, limit, meaning }: Question): Promise<Ranking> {
    const notes = open(file).select(ids);
    const stored = meaning && (await openVectors(meaning.vectorFile)).vectors;
    const vectors = notes.map(({ key }) => stored?.get(key));
    const byMeaning = meaningScores(vectors, meaning?.topics ?? []);
    const byWords = wordScores(notes, topics.map(termsOf));
    return {
      matches: byWords.map((scores, at) => bestOf(notes, limit, scores, byMeaning[at])),
      total: notes.length,
      compared: vectors.filter(Boolean).length,
    };
  },

  /** Some texts of these notes, or of all, that have no vector, by key. */
  async withoutVectors(
    file: string,
    vectorsAt: string,
    most: number,
    ids?: number[],
  ): Promise<[number, string][]> {
    const { vectors } = await openVectors(vectorsAt);
    const missing = open(file)
      .select(ids)
      .filter(({ key }) => !vectors.has(key));
    return [...new Map(missing.slice(0, most).map(({ key, text }) => [key, text]))];
  },

  async addVectors(vectorsAt: string, keys: number[], vectors: Float32Array[]): Promise<void> {
    await (await openVectors(vectorsAt)).append(keys, vectors);
  },

  /** For each draft's fields, the notes that may say the same. */
  candidatesFor(file: string, drafts: string[][]): number[][] {
    const claims = drafts.map((fields) => contentOf(claimOfFields(fields)).map(hashOf));
    return overlapping(open(file).entries.values(), claims, CANDIDATES);
  },

  /** For each draft, those of its candidates that do say the same, going by their present fields. */
  confirm(checks: { draft: string[]; candidates: NoteFields[] }[]): Omit<Match, 'score'>[][] {
    return checks.map(({ draft, candidates }) =>
      candidates
        .filter(({ fields }) => areAlike(claimOfFields(draft), claimOfFields(fields)))
        .map(({ noteId, fields }) => ({ noteId, text: oneLine(fields.map(shownText)) })),
    );
  },
};

export type IndexMethods = typeof methods;
serve(methods);
