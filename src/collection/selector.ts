import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/replies';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { CardReader } from './cards/card-reader';
import { DeckReader } from './decks/deck-reader';
import { NoteReader } from './notes/note-reader';
import { explainNoMatch } from './search-hints';
import { unknownIds } from './unknown-ids';

const MAX_SELECTED = 100_000;

interface Selection {
  query?: string;
  dryRun?: boolean;
}

export interface NoteSelection extends Selection {
  notes?: number[];
}

export interface CardSelection extends Selection {
  cards?: number[];
}

/** What a write is for: the ids given, or those that a search finds. */
@Injectable()
export class Selector {
  constructor(
    private readonly noteReader: NoteReader,
    private readonly cardReader: CardReader,
    private readonly decks: DeckReader,
  ) {}

  /** Ids that were given may be unknown. */
  noteIds({ notes, query }: NoteSelection): Promise<number[]> {
    return this.select('notes', notes, query, this.noteReader);
  }

  async notes(selection: NoteSelection): Promise<NoteInfo[]> {
    const ids = await this.noteIds(selection);
    const found = await this.noteReader.read(ids);
    requireAll('note', ids, found);
    return [...found.values()];
  }

  async cardIds({ cards, query }: CardSelection): Promise<number[]> {
    const ids = await this.select('cards', cards, query, this.cardReader);
    if (cards) requireAll('card', ids, await this.cardReader.among(ids));
    return ids;
  }

  private async select(
    what: 'notes' | 'cards',
    ids: number[] | undefined,
    given: string | undefined,
    reader: NoteReader | CardReader,
  ): Promise<number[]> {
    const query = ids && given === '' ? undefined : given;
    if ((ids === undefined) === (query === undefined)) {
      throw invalid(`Give either ${what} or query.`);
    }
    if (query?.trim() === '') {
      throw invalid('The query is empty.', `For all ${what}, search for deck:*.`);
    }
    const selected = query === undefined ? unique(ids ?? []) : await reader.find(query);
    if (selected.length > MAX_SELECTED) {
      throw invalid(
        `${selected.length} ${what} are selected, and one write takes at most ${MAX_SELECTED}.`,
        'Narrow the selection.',
      );
    }
    if (query !== undefined && selected.length === 0) {
      const reason = await explainNoMatch(query, this.decks);
      currentJob().warn(`The query matches no ${what}. ${reason ?? ''}`.trim());
    }
    return selected;
  }
}

function requireAll(
  what: 'note' | 'card',
  ids: number[],
  found: { has(id: number): boolean },
): void {
  const unknown = ids.filter((id) => !found.has(id));
  if (unknown.length > 0) throw unknownIds(what, unknown);
}
