import { Injectable } from '@nestjs/common';
import { ignoring } from '@/core/failure';
import { CardRanker } from '../../cards/card-ranker';
import { CardReader } from '../../cards/card-reader';
import { NoteReader } from '../../notes/note-reader';
import type { Candidate } from './gatherer';
import { byKeys } from './order';
import type { ReviewOrder } from './review-orders';

interface Request {
  order: ReviewOrder;
  /** The studied deck and its subdecks, as the deck list orders them. */
  deckNames: string[];
  /** The first batch has at least this many cards. */
  wanted: number;
  /** Only burying needs them. */
  withNotes: boolean;
}

/** Orders reviews without rendering them, which with a shared deck's templates takes seconds. */
@Injectable()
export class DueReviews {
  constructor(
    private readonly ranker: CardRanker,
    private readonly cards: CardReader,
    private readonly notes: NoteReader,
  ) {}

  /** Batches in Anki's order. */
  async *inOrder(ids: number[], request: Request): AsyncGenerator<Candidate[]> {
    const { order, deckNames, withNotes } = request;
    const needs = (key: ReviewOrder['keys'][number]): boolean => order.keys.includes(key);
    for await (const ranks of this.ranked(ids, request)) {
      const batch = [...ranks.keys()];
      const [decks, mods, notes] = await Promise.all([
        this.cards.deckNames(batch),
        this.cards.modTimes(batch).catch(ignoring('unsupported')),
        withNotes || needs('note') ? this.notes.idsByCard(batch) : undefined,
      ]);
      // A note lists its cards by template.
      const places = new Map([...(notes?.keys() ?? [])].map((cardId, place) => [cardId, place]));
      const cards = [...ranks].map(([cardId, due]) => ({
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

  /** Each card's rank by the order's measure. It comes in batches if the measure is the first key. */
  private async *ranked(
    ids: number[],
    { order: { keys, descending }, wanted }: Request,
  ): AsyncGenerator<Map<number, number>> {
    const measure = keys.find((key) => key !== 'deck' && key !== 'note');
    if (measure === 'lateness') {
      const [dues, intervals] = await Promise.all([
        this.ranker.measure(ids, 'overdue'),
        this.ranker.measure(ids, 'interval'),
      ]);
      yield new Map(
        ids.map((id) => [id, (0.001 - (dues.get(id) ?? 0)) / (intervals.get(id) ?? 1)]),
      );
    } else if (measure) {
      yield* this.ranker.rising(ids, measure, keys[0] === measure ? wanted : Infinity, descending);
    } else {
      yield new Map(ids.map((id) => [id, 0]));
    }
  }
}
