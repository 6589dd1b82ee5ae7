import { Injectable } from '@nestjs/common';
import { ACTIVE, inDecks } from '@/content/search';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { DeckReader } from '../decks/deck-reader';
import { type CardSelection, Selector } from '../selector';
import { Calendar } from '../study/calendar';
import type { ScheduleChange } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { CardReader } from './card-reader';
import { type CardRecord, CardRecords } from './card-records';

/** Anki takes a higher position for a fault, and mends it in Check Database. */
const LAST_POSITION = 999_999;

interface Repositioning extends CardSelection {
  start: number;
  step: number;
  shuffle?: boolean;
}

interface Spreading {
  deck?: string;
  days: number;
  skipDates?: string[];
  dryRun?: boolean;
}

/** Changes when cards come up, and nothing else about them. */
@Injectable()
export class QueueOrder {
  constructor(
    private readonly selector: Selector,
    private readonly cards: CardReader,
    private readonly records: CardRecords,
    private readonly decks: DeckReader,
    private readonly calendar: Calendar,
    private readonly road: WriteRoad,
  ) {}

  /** As in Anki, a note's cards share a position. Given ids keep their order, and a search the cards' own. */
  async reposition(request: Repositioning): Promise<{ cardsChanged: number }> {
    const { changes } = await this.road.runWhole(async () => {
      const ids = await this.selector.cardIds(request);
      const records = await this.records.read([
        ...(await this.cards.among(ids, 'is:new -deck:filtered')),
      ]);
      const cards = ids.flatMap((id) => records.get(id) ?? []);
      if (!request.cards) cards.sort((a, b) => a.schedule.due - b.schedule.due);
      if (cards.length < ids.length)
        currentJob().warn(
          `Passed over as not new, or in a filtered deck: ${counted(ids.length - cards.length, 'card')}.`,
        );

      const notes = unique(cards.map(({ noteId }) => noteId));
      const order = request.shuffle ? shuffled(notes) : notes;
      const positions = new Map(
        order.map((noteId, place) => [noteId, request.start + place * request.step]),
      );
      if (request.start + (notes.length - 1) * request.step > LAST_POSITION) {
        throw invalid(`Positions go up to ${LAST_POSITION}.`, 'Choose a smaller start or step.');
      }
      const changes = cards.flatMap((card) => withDue(card, positions.get(card.noteId) ?? 0));
      return { summary: `Reposition ${counted(changes.length, 'new card')}`, changes };
    }, request);
    return { cardsChanged: changes.length };
  }

  async spread(
    request: Spreading,
  ): Promise<{ cardsMoved: number; perDay: { date: string; count: number }[] }> {
    const { moved, perDay } = await this.road.runWhole(async () => {
      const [tree, today] = await Promise.all([this.decks.tree(), this.calendar.today()]);
      const offsets = Array.from({ length: request.days }, (_, day) => day).filter(
        (day) => !request.skipDates?.includes(today.plus(day)),
      );
      if (offsets.length === 0) throw invalid('skipDates leaves no day to study on.');

      const due = `${inDecks(tree.family(request.deck))} is:review -is:learn prop:due<=0 ${ACTIVE}`;
      const [ids, borrowed] = await Promise.all([
        this.cards.find(`${due} -deck:filtered`),
        this.cards.find(`${due} deck:filtered`),
      ]);
      if (borrowed.length > 0)
        currentJob().warn(`Left in filtered decks: ${counted(borrowed.length, 'due card')}.`);
      const cards = [...(await this.records.read(ids)).values()];
      const [first] = cards;
      const dayNumber = first
        ? await this.calendar.dayNumber({ cardId: first.cardId, due: first.schedule.due })
        : 0;

      cards.sort((a, b) => riskOf(b, dayNumber) - riskOf(a, dayNumber) || a.cardId - b.cardId);
      const perDay = offsets.map((day, index) => ({
        day,
        cards: cards.slice(
          ...[index, index + 1].map((part) => Math.ceil((cards.length * part) / offsets.length)),
        ),
      }));
      // Those that stay today keep their date, so that Anki still knows how late they are.
      const changes = perDay.flatMap(({ day, cards: own }) =>
        day === 0 ? [] : own.flatMap((card) => withDue(card, dayNumber + day)),
      );
      return {
        summary: `Spread ${counted(changes.length, 'due card')} over ${counted(request.days, 'day')}`,
        changes,
        moved: changes.length,
        perDay: perDay.map(({ day, cards: own }) => ({ date: today.plus(day), count: own.length })),
      };
    }, request);
    return { cardsMoved: moved, perDay };
  }
}

function withDue({ cardId, schedule }: CardRecord, due: number): ScheduleChange[] {
  return schedule.due === due
    ? []
    : [{ kind: 'schedule', cardId, before: schedule, after: { ...schedule, due } }];
}

/** The time since the last review, by tomorrow, as a share of the interval. The chance to recall falls with it. */
function riskOf({ schedule: { due, interval } }: CardRecord, dayNumber: number): number {
  return (dayNumber + 1 - due + interval) / Math.max(interval, 1);
}

function shuffled<T>(items: T[]): T[] {
  const keyed = items.map((item) => ({ item, key: Math.random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}
