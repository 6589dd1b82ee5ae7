import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { matcherFor } from '@/content/names';
import { inDecks } from '@/content/search';
import { pageOf, type Paging, unique } from '@/core/lists';
import { DeckReader } from '../decks/deck-reader';
import { NoteReader } from '../notes/note-reader';

interface TagList {
  tags: string[];
  total: number;
  hasMore: boolean;
  filtered?: boolean;
}

@Injectable()
export class TagReader {
  constructor(
    private readonly anki: AnkiClient,
    private readonly notes: NoteReader,
    private readonly decks: DeckReader,
  ) {}

  /** All that Anki lists, whether or not a note has them. */
  all(): Promise<string[]> {
    return this.anki.call('getTags');
  }

  async inUse(query = ''): Promise<string[]> {
    const notes = await this.notes.read(await this.notes.find(`${query} -tag:none`));
    return unique([...notes.values()].flatMap(({ tags }) => tags));
  }

  async list({
    pattern,
    deck,
    ...paging
  }: Paging & { pattern?: string; deck?: string }): Promise<TagList> {
    const all = await (deck === undefined
      ? this.all()
      : this.inUse(inDecks((await this.decks.tree()).family(deck))));
    const tags = all.filter(matcherFor(pattern ?? '')).sort(new Intl.Collator('en').compare);
    const { page, hasMore } = pageOf(tags, paging);
    return {
      tags: page,
      total: tags.length,
      hasMore,
      filtered: Boolean(pattern || deck) || undefined,
    };
  }
}
