import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/replies';
import { preview, resume } from '@/content/clip';
import { readableText } from '@/content/readable';
import { pageOf, type Paging, unique } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { DeckReader } from '../decks/deck-reader';
import { explainNoMatch } from '../search-hints';
import { fieldTexts, ShownTexts } from '../shown-texts';
import { fieldsOf, narrowed, NoteReader } from './note-reader';

interface FindRequest extends Paging {
  query: string;
  sort?: 'created' | 'modified' | '-created' | '-modified';
  fields?: string[];
}

interface Found {
  noteIds: number[];
  count: number;
  hasMore: boolean;
  notes: { noteId: number; deck: string; text: string; tags: string[] }[];
  hint?: string;
}

interface InfoRequest {
  notes: number[];
  fields?: string[];
  from?: number;
}

interface Info {
  notes: NoteInfo[];
  count: number;
  notFound: number;
  notFoundIds?: number[];
}

@Injectable()
export class NoteSearch {
  constructor(
    private readonly notes: NoteReader,
    private readonly cards: CardReader,
    private readonly decks: DeckReader,
    private readonly shown: ShownTexts,
  ) {}

  async find({ query, sort, fields, ...paging }: FindRequest): Promise<Found> {
    let ids = await this.notes.find(query);
    if (sort?.endsWith('modified')) ids = await this.notes.sortByModified(ids);
    if (sort?.startsWith('-')) ids = ids.toReversed();

    const { page, hasMore } = pageOf(ids, paging);
    const notes = narrowed([...(await this.notes.read(page)).values()], fields);
    for (const note of notes) this.shown.rememberIfNew(fieldTexts(note));
    const deckOf = await this.cards.deckNames(notes.flatMap(({ cards }) => cards.slice(0, 1)));
    return {
      noteIds: page,
      count: ids.length,
      hasMore,
      notes: notes.map((note) => ({
        noteId: note.noteId,
        deck: deckOf.get(note.cards[0] ?? 0) ?? '',
        text: preview(textsOf(note)),
        tags: note.tags,
      })),
      hint: ids.length === 0 ? await explainNoMatch(query, this.decks) : undefined,
    };
  }

  async info({ notes: ids, fields, from = 0 }: InfoRequest): Promise<Info> {
    const found = await this.notes.read(unique(ids));
    const notes = narrowed([...found.values()], fields);
    this.shown.rememberPage(
      notes.map((note) => ({ texts: fieldTexts(note), item: note })),
      from,
    );
    for (const field of notes.flatMap((note) => Object.values(note.fields))) {
      field.value = resume(field.value, from);
    }
    const unknown = unique(ids).filter((id) => !found.has(id));
    const notFoundIds = unknown.length > 0 ? unknown : undefined;
    return { notes, count: found.size, notFound: unknown.length, notFoundIds };
  }
}

function* textsOf(note: NoteInfo): Generator<string> {
  for (const field of fieldsOf(note).values()) yield readableText(field);
}
