import { Injectable } from '@nestjs/common';
import { type CardInfo, CardQueue } from '@/anki/replies';
import { Calendar } from '../study/calendar';
import { cardsOf } from '../write/writer';
import { CardRanker } from './card-ranker';
import { CardReader } from './card-reader';

@Injectable()
export class DueDates {
  constructor(
    private readonly cards: CardReader,
    private readonly ranker: CardRanker,
    private readonly calendar: Calendar,
  ) {}

  /** New, suspended and buried cards have no date. */
  async of(cards: readonly CardInfo[]): Promise<Map<number, string>> {
    const dated = cards.filter(({ queue }) => queue > CardQueue.new);
    if (dated.length === 0) return new Map();
    const [today, borrowed] = await Promise.all([
      this.calendar.today(),
      this.cards.among(cardsOf(dated), 'deck:filtered'),
    ]);

    // A filtered deck overwrites `due`, but searches still see the real day.
    const daysAhead = await this.ranker.measure([...borrowed], 'due');
    const atHome = dated.filter(({ cardId }) => !borrowed.has(cardId));
    const byDay = atHome.find(({ queue }) => queue !== CardQueue.learning);
    const dayNumber = byDay ? await this.calendar.dayNumber(byDay) : 0;
    for (const { cardId, queue, due } of atHome) {
      daysAhead.set(
        cardId,
        queue === CardQueue.learning ? -today.daysSince(due * 1000) : due - dayNumber,
      );
    }
    return new Map([...daysAhead].map(([cardId, days]) => [cardId, today.plus(days)]));
  }
}
