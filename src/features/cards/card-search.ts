import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { CARD_SORTS, type CardQuery } from '@/anki/client/actions/cards';
import { cardIdsOf } from '@/anki/ports/batch';
import { CARD_STATES, FLAGS, stateOf } from '@/anki/ports/card-state';
import { type CardPage, CardPort } from '@/anki/ports/cards';
import { DeckPort } from '@/anki/ports/decks';
import { StudyPort } from '@/anki/ports/study';
import { fieldTexts, ShownTexts } from '@/changes/shown-texts';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { rounded } from '@/core/numbers';
import { CardReader } from '@/features/rendering/card-reader';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { explainNoMatch } from '@/features/selection/search-hints';
import { type CardSelection, Selector } from '@/features/selection/selector';
import { preview } from '@/text/clip';
import { readableText } from '@/text/readable';
import { withGaps } from '@/text/render-template';
import { inDecks } from '@/text/search';
import { historyOf, MAX_REVIEWS } from './review-history';

const foundCard = z.object({
  cardId: out.number,
  noteId: out.number,
  deck: out.text,
  front: out.text.optional(),
  state: z.enum(CARD_STATES),
  dueDate: out.text.optional(),
  interval: out.number,
  ease: out.number.optional(),
  reps: out.number,
  lapses: out.number,
  flag: out.text.optional(),
  tags: out.names,
  ...out.memory,
  reviews: out.names.optional(),
  /** How many older ones are left out. */
  earlierReviews: out.number.optional(),
});
type FoundCard = z.output<typeof foundCard>;

export const findCardsInput = {
  query: z.string().optional().describe('Anki search, like is:due or cid:123. Default: all'),
  deck: param.name.optional(),
  sort: z
    .enum([...CARD_SORTS, ...CARD_SORTS.map((sort) => `-${sort}` as const)])
    .optional()
    .describe('- is highest first'),
  withText: z.boolean().default(true),
  withReviews: param.flag.describe(`Each card's last ${MAX_REVIEWS}`),
  limit: param.limit(25, 1000),
  offset: param.offset,
};
export const findCardsOutput = {
  cards: z.array(foundCard).optional(),
  columns: out.names.optional(),
  rows: z.array(z.array(z.unknown())).optional(),
  count: out.number,
  hasMore: out.flag,
};

export const areSuspendedInput = {
  cards: z.array(param.id).min(1).max(500).optional(),
  notes: param.cardsOfNotes,
};
export const areSuspendedOutput = {
  cards: z.array(z.object({ cardId: out.number, suspended: out.flag.nullable() })),
  total: out.number,
  suspendedCount: out.number,
  unsuspendedCount: out.number,
  missingCount: out.number,
};

@Injectable()
export class CardSearch {
  constructor(
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
    private readonly study: StudyPort,
    private readonly selector: Selector,
    private readonly shown: ShownTexts,
    private readonly reader: CardReader,
  ) {}

  async find(request: InputOf<typeof findCardsInput>): Promise<OutputOf<typeof findCardsOutput>> {
    const { query = '', deck, sort, withText, withReviews, ...paging } = request;
    const within = deck === undefined ? '' : inDecks((await this.decks.tree()).family(deck));
    const by = sort?.replace('-', '') as CardQuery['sort'];
    const { count, isSorted, notes, ...page } = await this.cards.search({
      query: query.trim() && within ? `${within} (${query})` : within || query,
      sort: by,
      descending: sort?.startsWith('-'),
      ...paging,
    });
    if (!isSorted)
      currentJob().warn(`None of these cards has a value for ${by}, so they are not sorted.`);
    if (withText) for (const note of notes.values()) this.shown.rememberIfNew(fieldTexts(note));
    const fronts = withText ? await this.frontsOf(page.cards) : [];
    const histories = withReviews ? await this.historiesOf(cardIdsOf(page.cards)) : [];
    const cards = page.cards.map((card, index) => ({
      ...describe(card, notes.get(card.note)?.tags ?? [], fronts[index]),
      ...histories[index],
    }));
    return {
      ...(withText ? { cards } : asTable(cards)),
      count,
      hasMore: paging.offset + paging.limit < count,
      hint: count === 0 ? await explainNoMatch(query, this.decks) : undefined,
    };
  }

  async suspensions({ cards, notes }: CardSelection): Promise<OutputOf<typeof areSuspendedOutput>> {
    if (!cards === !notes) throw invalid('Give either cards or notes.');
    // Unknown cards are counted as missing here. The selector would refuse them.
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

  private async historiesOf(ids: number[]): Promise<ReturnType<typeof historyOf>[]> {
    const [logs, today] = await Promise.all([this.cards.logs(ids), this.study.today()]);
    return ids.map((id) => historyOf(logs.get(id) ?? [], today));
  }

  /** A long list has no time for every card's scripts. The note's first field then stands in. */
  private async frontsOf(cards: CardPage['cards']): Promise<string[]> {
    const readings = await this.reader.list(cards, false);
    return cards.map(({ fields, ord }, index) => {
      const front = readings[index]?.front;
      if (front) return preview([front.text]);
      const [first] = Object.values(fields).sort((a, b) => a.order - b.order);
      return preview([`[first field] ${readableText(withGaps(first?.value ?? '', ord + 1))}`]);
    });
  }
}

function describe(
  { memory, ...card }: CardPage['cards'][number],
  tags: string[],
  front?: string,
): FoundCard {
  return {
    cardId: card.cardId,
    noteId: card.note,
    deck: card.deckName,
    front,
    state: stateOf(card),
    dueDate: card.dueDate,
    interval: card.interval,
    ease: card.factor / 1000 || undefined,
    reps: card.reps,
    lapses: card.lapses,
    flag: card.flags ? FLAGS[card.flags % FLAGS.length] : undefined,
    tags,
    ...(memory && {
      stability: rounded(memory.stability, 2),
      difficulty: rounded(memory.difficulty, 1),
      retrievability: rounded(memory.retrievability, 3),
    }),
  };
}

/** Leaves out columns in which no card has a value. */
function asTable(cards: FoundCard[]): { columns: string[]; rows: unknown[][] } {
  const keys = unique(cards.flatMap(Object.keys)) as (keyof FoundCard)[];
  const columns = keys.filter((key) => cards.some((card) => card[key] !== undefined));
  return { columns, rows: cards.map((card) => columns.map((key) => card[key] ?? null)) };
}
