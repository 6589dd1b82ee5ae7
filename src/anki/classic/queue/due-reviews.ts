import { ignoring } from '@/core/failure';
import type { CardPort } from '../../ports/cards';
import type { NotePort } from '../../ports/notes';
import type { CardRanker, RankedBatch } from '../card-ranker';
import type { Candidate } from './gatherer';
import { byKeys } from './order';
import type { ReviewOrder } from './review-orders';

interface Request {
  order: ReviewOrder;
  /** The studied deck and its subdecks, as the deck list orders them. */
  deckNames: string[];
  /** The first batch has at least this many cards. */
  wanted: number;
  /** Whether to read note ids, which are needed to bury siblings. */
  withNotes: boolean;
}

/** Orders reviews without rendering them, which with a shared deck's templates takes seconds. */
export class DueReviews {
  constructor(
    private readonly ranker: CardRanker,
    private readonly cards: CardPort,
    private readonly notes: NotePort,
  ) {}

  /** Batches in Anki's order. */
  async *inOrder(ids: number[], request: Request): AsyncGenerator<Candidate[]> {
    const { order, deckNames, withNotes } = request;
    const needs = (key: ReviewOrder['keys'][number]): boolean => order.keys.includes(key);
    for await (const { ids: batch, ranks } of this.ranked(ids, request)) {
      const [dues, decks, mods, notes] = await Promise.all([
        ranks,
        this.cards.deckNames(batch),
        this.cards.modTimes(batch).catch(ignoring('unsupported')),
        withNotes || needs('note') ? this.notes.idsByCard(batch) : undefined,
      ]);
      // A note lists its cards by template.
      const places = new Map([...(notes?.keys() ?? [])].map((cardId, place) => [cardId, place]));
      const cards = [...dues].map(([cardId, due]) => ({
        cardId,
        due,
        deckName: decks.get(cardId) ?? '',
        mod: mods?.get(cardId),
        note: notes?.get(cardId),
      }));
      const sign = order.descending ? -1 : 1;
      yield byKeys(cards, ({ cardId, due, deckName, note = 0 }) =>
        order.keys.flatMap((key) => {
          if (key === 'deck') return deckNames.indexOf(deckName);
          return key === 'note' ? [sign * note, places.get(cardId) ?? 0] : sign * due;
        }),
      );
    }
  }

  /** Ranks the cards by the order's measure. Yields several batches only if that measure is the first key. */
  private async *ranked(
    ids: number[],
    { order: { keys, descending }, wanted }: Request,
  ): AsyncGenerator<RankedBatch> {
    const measure = keys.find((key) => key !== 'deck' && key !== 'note');
    if (measure === 'lateness') {
      yield { ids, ranks: this.lateness(ids) };
    } else if (measure) {
      yield* this.ranker.rankInBatches(
        ids,
        measure,
        keys[0] === measure ? wanted : Infinity,
        descending,
      );
    } else {
      yield { ids, ranks: Promise.resolve(new Map(ids.map((id) => [id, 0]))) };
    }
  }

  private async lateness(ids: number[]): Promise<Map<number, number>> {
    const [dues, intervals] = await Promise.all([
      this.ranker.measure(ids, 'overdue'),
      this.ranker.measure(ids, 'interval'),
    ]);
    return new Map(ids.map((id) => [id, (0.001 - (dues.get(id) ?? 0)) / (intervals.get(id) ?? 1)]));
  }
}
