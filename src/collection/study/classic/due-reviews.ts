import { Injectable } from '@nestjs/common';
import { ignoring } from '@/core/failure';
import { CardRanker } from '../../cards/card-ranker';
import { CardReader } from '../../cards/card-reader';
import { NoteReader } from '../../notes/note-reader';
import type { Candidate } from './gatherer';
import { byDueDay } from './order';

/** Orders reviews without rendering them, which with a shared deck's templates takes seconds. */
@Injectable()
export class DueReviews {
  constructor(
    private readonly ranker: CardRanker,
    private readonly cards: CardReader,
    private readonly notes: NoteReader,
  ) {}

  /** Batches in Anki's order, the first of at least `wanted` cards. Only burying needs their notes. */
  async *inOrder(ids: number[], wanted: number, withNotes: boolean): AsyncGenerator<Candidate[]> {
    for await (const ranks of this.ranker.rising(ids, 'overdue', wanted)) {
      const batch = [...ranks.keys()];
      const [decks, mods, notes] = await Promise.all([
        this.cards.deckNames(batch),
        this.cards.modTimes(batch).catch(ignoring('unsupported')),
        withNotes ? this.notes.idsByCard(batch) : undefined,
      ]);
      yield byDueDay(
        [...ranks].map(([cardId, due]) => ({
          cardId,
          due,
          deckName: decks.get(cardId) ?? '',
          mod: mods?.get(cardId),
          note: notes?.get(cardId),
        })),
      );
    }
  }
}
