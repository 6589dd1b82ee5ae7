import { Injectable } from '@nestjs/common';
import { inDecks } from '@/content/search';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { sum, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { DeckReader } from '../decks/deck-reader';
import { lineageOf } from '../decks/deck-tree';
import { type CardSelection, Selector } from '../selector';
import { Calendar } from '../study/calendar';
import type { ScheduleChange } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { CardReader } from './card-reader';
import { type CardRecord, CardRecords } from './card-records';
import { REVIEWS_DUE } from './card-state';
import { evenShares } from './even-shares';

/** Anki takes a higher position for a fault, and mends it in Check Database. */
const LAST_POSITION = 999_999;

interface Repositioning extends CardSelection {
  start: number;
  step: number;
  shuffle?: boolean;
  shift?: boolean;
}

interface Spreading {
  deck?: string;
  days: number;
  skipDates?: string[];
  dryRun?: boolean;
}

interface Spread {
  cardsMoved: number;
  /** `count` is the day's share of the backlog, and `total` all that is then due on it. */
  perDay: { date: string; count: number; total: number }[];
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
  async reposition(
    request: Repositioning,
  ): Promise<{ cardsChanged: number; cardsShifted?: number }> {
    const { changes, shifts } = await this.road.runWhole(async () => {
      const ids = await this.selector.cardIds(request);
      const records = await this.records.read([
        ...(await this.cards.among(ids, 'is:new -deck:filtered')),
      ]);
      const cards = ids.flatMap((id) => records.get(id) ?? []);
      if (!request.cards && !request.notes) cards.sort((a, b) => a.schedule.due - b.schedule.due);
      if (cards.length < ids.length)
        currentJob().warn(
          `Passed over as not new, or in a filtered deck: ${counted(ids.length - cards.length, 'card')}.`,
        );

      const notes = unique(cards.map(({ noteId }) => noteId));
      const order = request.shuffle ? shuffled(notes) : notes;
      const positions = new Map(
        order.map((noteId, place) => [noteId, request.start + place * request.step]),
      );
      const last = request.start + (notes.length - 1) * request.step;
      if (last > LAST_POSITION) {
        throw invalid(`Positions go up to ${LAST_POSITION}.`, 'Choose a smaller start or step.');
      }
      const moves = cards.flatMap((card) => withDue(card, positions.get(card.noteId) ?? 0));
      const shifts = cards.length > 0 ? await this.makeRoom(cards, request, last) : [];
      return {
        summary: `Reposition ${counted(moves.length, 'new card')}`,
        changes: [...moves, ...shifts],
        shifts: new Set(shifts),
      };
    }, request);
    const shifted = changes.filter((change) => shifts.has(change)).length;
    return {
      cardsChanged: changes.length - shifted,
      cardsShifted: request.shift ? shifted : undefined,
    };
  }

  /** With `shift`, moves the other new cards of these cards' top-level decks behind position `last`. */
  private async makeRoom(
    moved: CardRecord[],
    { start, shift }: Repositioning,
    last: number,
  ): Promise<ScheduleChange[]> {
    const tree = await this.decks.tree();
    const roots = unique(moved.map(({ deck }) => lineageOf(deck)[0]));
    const scope = `${inDecks(roots.flatMap((root) => tree.family(root)))} is:new -deck:filtered`;
    const own = new Set(moved.map(({ cardId }) => cardId));
    const others = async (terms: string): Promise<number[]> =>
      (await this.cards.find(`${scope} prop:pos>=${start} ${terms}`)).filter((id) => !own.has(id));

    const between = await others(`prop:pos<=${last} ${shift ? '' : '-is:suspended'}`);
    if (between.length === 0) return [];
    if (!shift) {
      currentJob().warn(
        `Positions ${start} to ${last} also hold ${counted(between.length, 'other new card')}, which will come up among these. shift: true moves them behind.`,
      );
      return [];
    }
    const later = [...(await this.records.read(await others(''))).values()];
    return later.flatMap((card) =>
      withDue(card, Math.min(card.schedule.due + last - start + 1, LAST_POSITION)),
    );
  }

  async spread(request: Spreading): Promise<Spread> {
    const { changes, perDay } = await this.road.runWhole(async () => {
      const [tree, today] = await Promise.all([this.decks.tree(), this.calendar.today()]);
      const period = Array.from({ length: request.days }, (_, day) => day);
      const offsets = period.filter((day) => !request.skipDates?.includes(today.plus(day)));
      if (offsets.length === 0) throw invalid('skipDates leaves no day to study on.');

      const scope = inDecks(tree.family(request.deck));
      const due = `${scope} ${REVIEWS_DUE}`;
      const [ids, borrowed, dueOn] = await Promise.all([
        this.cards.find(`${due} -deck:filtered`),
        this.cards.find(`${due} deck:filtered`),
        this.cards.count(period.map((day) => `${scope} prop:due${day === 0 ? '<=' : '='}${day}`)),
      ]);
      const staying = dueOn.map((count, day) => (day === 0 ? count - ids.length : count));
      const onSkipped = sum(staying.filter((_, day) => !offsets.includes(day)));
      if (onSkipped > 0)
        currentJob().warn(
          `Not in the backlog, and still due on skipped dates: ${counted(onSkipped, 'card')}.`,
        );
      if (borrowed.length > 0)
        currentJob().warn(`Left in filtered decks: ${counted(borrowed.length, 'due card')}.`);
      const cards = [...(await this.records.read(ids)).values()];
      const [first] = cards;
      const dayNumber = first
        ? await this.calendar.dayNumber({ cardId: first.cardId, due: first.schedule.due })
        : 0;

      cards.sort((a, b) => riskOf(b, dayNumber) - riskOf(a, dayNumber) || a.cardId - b.cardId);
      const shares = evenShares(
        cards.length,
        offsets.map((day) => staying[day] ?? 0),
      );
      const perDay = offsets.map((day, index) => ({ day, cards: cards.splice(0, shares[index]) }));
      // Those that stay today keep their date, so that Anki still knows how late they are.
      const changes = perDay.flatMap(({ day, cards: own }) =>
        day === 0 ? [] : own.flatMap((card) => withDue(card, dayNumber + day)),
      );
      return {
        summary: `Spread ${counted(changes.length, 'due card')} over ${counted(request.days, 'day')}`,
        changes,
        perDay: perDay.map(({ day, cards: own }) => ({
          day,
          own,
          date: today.plus(day),
          others: staying[day] ?? 0,
        })),
      };
    }, request);
    const moved = new Set(changes.map(({ cardId }) => cardId));
    return {
      cardsMoved: moved.size,
      perDay: perDay.map(({ day, own, date, others }) => {
        const count = own.filter(({ cardId }) => day === 0 || moved.has(cardId)).length;
        return { date, count, total: count + others };
      }),
    };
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
