import { Injectable } from '@nestjs/common';
import type { NoteInfo, NoteType } from '@/anki/client/actions/replies';
import { lineageOf } from '@/anki/ports/deck-tree';
import { DeckPort } from '@/anki/ports/decks';
import { NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { MATURE_DAYS } from '@/anki/ports/stats';
import { inChunks } from '@/core/chunks';
import { currentJob } from '@/core/job';
import { groupBy, spread, unique } from '@/core/lists';
import { explainNoMatch } from '@/features/selection/search-hints';
import { inDecks } from '@/text/search';
import type { FieldOfNote } from './counting';
import type { Sample } from './field-choice';

/** A subdeck with fewer notes, such as one lesson, is judged together with its siblings. */
const SMALL_DECK = 40;
const SAMPLED_IN_ALL = 2000;
const [SMALLEST_SAMPLE, LARGEST_SAMPLE] = [20, 100];

export type WordState = 'mature' | 'learning' | 'unseen' | 'missing';

/** The notes of one type in one deck. Basic may hold Spanish in one deck, and French or anatomy in the next. */
export interface NoteGroup {
  decks: string[];
  type: NoteType;
  noteIds: number[];
}

/** Reads what is needed of the notes. Of a deck that holds no vocabulary, that is only a sample. */
@Injectable()
export class VocabularyNotes {
  constructor(
    private readonly notes: NotePort,
    private readonly decks: DeckPort,
    private readonly types: NoteTypePort,
  ) {}

  async groups({ deck, query = '' }: { deck?: string; query?: string }): Promise<NoteGroup[]> {
    const [tree, types, selected] = await Promise.all([
      this.decks.tree(),
      this.types.all(),
      this.notes.find(query),
    ]);
    const decks = tree.family(deck);
    const [deckOf, typeOf] = await Promise.all([
      this.owners(decks, (one) => inDecks([one])),
      this.owners(types, ({ id }) => `mid:${id}`),
    ]);
    const inScope = selected.filter((id) => deckOf.has(id) && typeOf.has(id));
    if (inScope.length === 0)
      currentJob().warn(
        `No notes are selected. ${(await explainNoMatch(query, this.decks)) ?? ''}`.trim(),
      );
    const deckName = (id: number): string => deckOf.get(id)?.name ?? '';
    const byDeck = groupBy(inScope, deckName);
    const groupOf = (id: number): string => {
      const isSmall = (byDeck.get(deckName(id))?.length ?? 0) < SMALL_DECK;
      const parent = isSmall ? lineageOf(deckName(id)).at(-2) : undefined;
      return `${typeOf.get(id)?.id} ${parent ?? deckName(id)}`;
    };
    return [...groupBy(inScope, groupOf).values()].map((noteIds) => ({
      decks: unique(noteIds.map(deckName)),
      type: typeOf.get(noteIds[0] as number) as NoteType,
      noteIds,
    }));
  }

  async samples(groups: NoteGroup[]): Promise<Sample[]> {
    const size = Math.min(
      Math.max(SAMPLED_IN_ALL / groups.length, SMALLEST_SAMPLE),
      LARGEST_SAMPLE,
    );
    const picks = groups.map(({ noteIds }) => spread(noteIds, size));
    const notes = await this.notes.read(picks.flat());
    return groups.map(({ type }, index) =>
      type.fields.map((name) => [
        name,
        picks[index]?.map((id) => textIn(notes.get(id), name)) ?? [],
      ]),
    );
  }

  /** The text of the chosen field in every note of these groups. */
  async fields(groups: (NoteGroup & { field: string })[]): Promise<FieldOfNote[]> {
    const wanted = groups.flatMap(({ noteIds, field }) => noteIds.map((id) => ({ id, field })));
    return inChunks(wanted, { first: 2000, label: 'Reading vocabulary' }, async (chunk) => {
      const notes = await this.notes.read(chunk.map(({ id }) => id));
      return chunk.map(({ id, field }): FieldOfNote => [id, textIn(notes.get(id), field)]);
    });
  }

  /** Gives the state of a word's most advanced card, whether or not that is suspended. */
  async states(ids: number[]): Promise<(noteIds: number[]) => WordState> {
    const [mature, seen] = await Promise.all([
      this.notes.among(ids, `prop:ivl>=${MATURE_DAYS} is:review -is:learn`),
      this.notes.among(ids, '-is:new'),
    ]);
    return (noteIds) => {
      if (noteIds.some((id) => mature.has(id))) return 'mature';
      if (noteIds.some((id) => seen.has(id))) return 'learning';
      return noteIds.length > 0 ? 'unseen' : 'missing';
    };
  }

  /** For each note, the last of these things whose search finds it. */
  private async owners<T>(things: T[], searchFor: (thing: T) => string): Promise<Map<number, T>> {
    const found = await inChunks(things, { first: 50, label: 'Sorting notes' }, (chunk) =>
      Promise.all(
        chunk.map(async (thing) =>
          (await this.notes.find(searchFor(thing))).map((id) => [id, thing] as const),
        ),
      ),
    );
    return new Map(found.flat());
  }
}

function textIn(note: NoteInfo | undefined, field: string): string {
  return note?.fields[field]?.value ?? '';
}
