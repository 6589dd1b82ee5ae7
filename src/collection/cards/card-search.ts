import { Injectable } from '@nestjs/common';
import type { CardInfo } from '@/anki/replies';
import { sidesOf } from '@/content/card-sides';
import { preview } from '@/content/clip';
import { inDecks } from '@/content/search';
import { invalid } from '@/core/failure';
import { pageOf, type Paging, unique } from '@/core/lists';
import { DeckReader } from '../decks/deck-reader';
import { NoteReader } from '../notes/note-reader';
import { explainNoMatch } from '../search-hints';
import { type CardSelection, Selector } from '../selector';
import { fieldTexts, ShownTexts } from '../shown-texts';
import { CardMemory, type Memory } from './card-memory';
import { CardRanker, type MeasureName } from './card-ranker';
import { CardReader } from './card-reader';
import { type CardState, FLAGS, stateOf } from './card-state';
import { DueDates } from './due-dates';

export interface FoundCard extends Partial<Memory> {
  cardId: number;
  noteId: number;
  deck: string;
  front?: string;
  state: CardState;
  dueDate?: string;
  interval: number;
  ease?: number;
  reps: number;
  lapses: number;
  flag?: string;
  tags: string[];
}

interface FindRequest extends Paging {
  query?: string;
  deck?: string;
  sort?: MeasureName | `-${MeasureName}`;
  withText: boolean;
}

interface Found {
  cards?: FoundCard[];
  columns?: string[];
  rows?: unknown[][];
  count: number;
  hasMore: boolean;
  hint?: string;
}

interface Suspensions {
  cards: { cardId: number; suspended: boolean | null }[];
  total: number;
  suspendedCount: number;
  unsuspendedCount: number;
  missingCount: number;
}

@Injectable()
export class CardSearch {
  constructor(
    private readonly cards: CardReader,
    private readonly notes: NoteReader,
    private readonly decks: DeckReader,
    private readonly ranker: CardRanker,
    private readonly dueDates: DueDates,
    private readonly memory: CardMemory,
    private readonly selector: Selector,
    private readonly shown: ShownTexts,
  ) {}

  async find({ query = '', deck, sort, withText, ...paging }: FindRequest): Promise<Found> {
    const within = deck === undefined ? '' : inDecks((await this.decks.tree()).family(deck));
    let ids = await this.cards.find(
      query.trim() && within ? `${within} (${query})` : within || query,
    );
    if (sort) {
      ids = await this.ranker.sort(ids, sort.replace('-', '') as MeasureName, {
        descending: sort.startsWith('-'),
        start: paging.offset,
        end: paging.offset + paging.limit,
      });
    }
    const { page, hasMore } = pageOf(ids, paging);
    const cards = await this.describe(await this.cards.read(page), withText);
    return {
      ...(withText ? { cards } : asTable(cards)),
      count: ids.length,
      hasMore,
      hint: ids.length === 0 ? await explainNoMatch(query, this.decks) : undefined,
    };
  }

  async suspensions({ cards, notes }: CardSelection): Promise<Suspensions> {
    if (!cards === !notes) throw invalid('Give either cards or notes.');
    // A card that is unknown is counted here, where the selector would refuse it.
    const ids = cards ? unique(cards) : await this.selector.cardIds({ notes });
    const [known, suspended] = await Promise.all([
      this.cards.among(ids),
      this.cards.among(ids, 'is:suspended'),
    ]);
    return {
      cards: ids.map((cardId) => ({
        cardId,
        suspended: known.has(cardId) ? suspended.has(cardId) : null,
      })),
      total: ids.length,
      suspendedCount: suspended.size,
      unsuspendedCount: known.size - suspended.size,
      missingCount: ids.length - known.size,
    };
  }

  private async describe(cards: CardInfo[], withText: boolean): Promise<FoundCard[]> {
    const [notes, dates, memories] = await Promise.all([
      this.notes.read(unique(cards.map(({ note }) => note))),
      this.dueDates.of(cards),
      this.memory.of(cards.map(({ cardId }) => cardId)),
    ]);
    if (withText) for (const note of notes.values()) this.shown.rememberIfNew(fieldTexts(note));
    return cards.map((card) => ({
      cardId: card.cardId,
      noteId: card.note,
      deck: card.deckName,
      front: withText ? preview([sidesOf(card).front.text]) : undefined,
      state: stateOf(card),
      dueDate: dates.get(card.cardId),
      interval: card.interval,
      ease: card.factor / 1000 || undefined,
      reps: card.reps,
      lapses: card.lapses,
      flag: card.flags ? FLAGS[card.flags % FLAGS.length] : undefined,
      tags: notes.get(card.note)?.tags ?? [],
      ...memories.get(card.cardId),
    }));
  }
}

/** A column that no card has a value for is left out. */
function asTable(cards: FoundCard[]): Pick<Found, 'columns' | 'rows'> {
  const keys = unique(cards.flatMap(Object.keys)) as (keyof FoundCard)[];
  const columns = keys.filter((key) => cards.some((card) => card[key] !== undefined));
  return { columns, rows: cards.map((card) => columns.map((key) => card[key] ?? null)) };
}
