import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { LazyWorker } from '@/core/lazy-worker';
import { groupBy, listSome, sum, unique } from '@/core/lists';
import { requireFields } from '@/features/notes/field-selection';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { abbreviate } from '@/text/clip';
import { matchName } from '@/text/names';
import type { CountedWord } from './counting';
import { SourceText } from './source-text';
import { type NoteGroup, VocabularyNotes, type WordState } from './vocabulary-notes';
import type { VocabularyMethods } from './vocabulary.worker';

/** Characters of JSON for the two lists of words. */
const ROOM = 19_000;
const MOST_FIELDS = 8;

export const knownWordsInput = {
  text: z.string().optional(),
  path: param.place.path,
  pages: param.pages,
  encoding: param.name.optional(),
  deck: param.name.optional(),
  query: z.string().optional(),
  field: param.name.optional().describe('Holds the word. Default: detected'),
  language: param.name.optional().describe('Like "es". Default: detected'),
  limit: param.limit(50, 500),
  offset: param.offset,
};
export const knownWordsOutput = {
  language: out.text,
  fields: z.array(
    z.object({ noteType: out.text, field: out.text, decks: out.text, notes: out.number }),
  ),
  runningWords: out.number,
  differentWords: out.number,
  /** The share of running words that are mature or learning. */
  coverage: out.number,
  /** Of different words. */
  counts: z.object({
    mature: out.number,
    learning: out.number,
    unseen: out.number,
    missing: out.number,
  }),
  missing: z.array(z.object({ word: out.text, count: out.number, sentence: out.text })),
  unseen: z.array(z.object({ word: out.text, noteId: out.number })),
  hasMore: out.flag,
  nextOffset: out.number.optional(),
};

type Request = InputOf<typeof knownWordsInput>;
type Result = OutputOf<typeof knownWordsOutput>;

@Injectable()
export class KnownWords {
  // It keeps nothing between calls, and a large collection leaves it with much garbage.
  private readonly worker = new LazyWorker<VocabularyMethods>('vocabulary', { idleMs: 1000 });

  constructor(
    private readonly source: SourceText,
    private readonly notes: VocabularyNotes,
  ) {}

  async count(request: Request): Promise<Result> {
    const job = currentJob();
    const options = { signal: job.signal };
    const text = await this.source.read(request);
    const groups = withField(await this.notes.groups(request), request.field);
    const samples = await this.notes.samples(groups);
    const language = await this.worker.call('language', [request.language, text, samples], options);
    const names = request.field
      ? groups.map(({ type }) => matchName(request.field as string, type.fields))
      : await this.worker.call('chooseFields', [language.code, text, samples], options);
    const chosen = groups.flatMap((group, index) =>
      names[index] ? { ...group, field: names[index] } : [],
    );
    if (chosen.length === 0 && groups.length > 0) {
      throw invalid(
        `No field of the selected notes seems to hold single ${language.name} words.`,
        `Pass field (one of: ${listSome(fieldNamesOf(groups))}), or language if the text is not ${language.name}.`,
      );
    }

    const fields = await this.notes.fields(chosen);
    const words = await this.worker.call(
      'count',
      [language.code, text, fields, !!request.field],
      options,
    );
    const stateOf = await this.notes.states(unique(words.flatMap(({ noteIds }) => noteIds)));
    const byState = groupBy(words, ({ noteIds }) => stateOf(noteIds));
    const inState = (state: WordState): CountedWord[] => byState.get(state) ?? [];
    const runningWords = lengthOf(words);
    if (runningWords === 0) throw invalid('The text has no words.');
    if (!language.handlesInflection)
      job.warn(
        `There is no stemmer for ${language.name}, so a word is found only in the very form that its note has.`,
      );
    return {
      language: language.code,
      fields: describeFields(chosen),
      runningWords,
      differentWords: words.length,
      // Rounded down, so that 1 means every word.
      coverage:
        Math.floor(
          (1000 * lengthOf([...inState('mature'), ...inState('learning')])) / runningWords,
        ) / 1000,
      counts: {
        mature: inState('mature').length,
        learning: inState('learning').length,
        unseen: inState('unseen').length,
        missing: inState('missing').length,
      },
      ...listWords(inState('missing'), inState('unseen'), request),
      hint: 'coverage is of running words, and counts are of different words. Missing means that no note was found: that includes names, basic words and irregular forms.',
    };
  }
}

const lengthOf = (words: CountedWord[]): number => sum(words.map(({ length }) => length));

const fieldNamesOf = (groups: NoteGroup[]): string[] =>
  unique(groups.flatMap(({ type }) => type.fields));

function withField(groups: NoteGroup[], field: string | undefined): NoteGroup[] {
  if (field === undefined || groups.length === 0) return groups;
  requireFields([field], fieldNamesOf(groups));
  return groups.filter(({ type }) => matchName(field, type.fields));
}

function describeFields(chosen: (NoteGroup & { field: string })[]): Result['fields'] {
  const all = [...groupBy(chosen, ({ type, field }) => `${type.id} ${field}`).values()]
    .map((groups) => ({
      noteType: groups[0]?.type.name ?? '',
      field: groups[0]?.field ?? '',
      decks: abbreviate(
        listSome(
          groups.flatMap(({ decks }) => decks),
          3,
        ),
        200,
      ),
      notes: sum(groups.map(({ noteIds }) => noteIds.length)),
    }))
    .sort((a, b) => b.notes - a.notes);
  if (all.length > MOST_FIELDS)
    currentJob().warn(
      `${all.length} fields were used, and the ${MOST_FIELDS} with the most notes are listed.`,
    );
  return all.slice(0, MOST_FIELDS);
}

/** The same stretch of both lists, so that one offset pages through them. */
function listWords(
  missing: CountedWord[],
  unseen: CountedWord[],
  { limit, offset }: Request,
): Pick<Result, 'missing' | 'unseen' | 'hasMore' | 'nextOffset'> {
  for (let size = limit; ; size = Math.floor(size * 0.9)) {
    const end = offset + size;
    const hasMore = end < Math.max(missing.length, unseen.length);
    const lists = {
      missing: missing
        .slice(offset, end)
        .map(({ word, count, sentence }) => ({ word, count, sentence })),
      unseen: unseen
        .slice(offset, end)
        .map(({ word, noteIds }) => ({ word, noteId: noteIds[0] as number })),
    };
    if (JSON.stringify(lists).length <= ROOM)
      return { ...lists, hasMore, nextOffset: hasMore ? end : undefined };
  }
}
