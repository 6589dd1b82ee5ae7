import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { REVIEWS_DUE } from '@/anki/ports/card-state';
import { CardPort, type CardRecord } from '@/anki/ports/cards';
import { lineageOf } from '@/anki/ports/deck-tree';
import { DeckPort } from '@/anki/ports/decks';
import { StudyPort } from '@/anki/ports/study';
import { WriteRunner } from '@/changes/write-runner';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { sum, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { Selector } from '@/features/selection/selector';
import { inDecks } from '@/text/search';
import { divideEvenly } from './divide-evenly';
import type { ScheduleChange } from './schedule.change';

/** Anki treats a higher position as an error, which Check Database repairs. */
const LAST_POSITION = 999_999;

export const repositionInput = {
  ...param.cardSelection,
  start: param.offset.describe('First position. Default 0'),
  step: z.int().min(1).default(1),
  shuffle: param.flag,
  shift: param.flag.describe('Move other new cards back to make room'),
};
export const repositionOutput = { cardsChanged: out.number, cardsShifted: out.number.optional() };

export const spreadInput = {
  days: z.int().min(1).max(365).describe('From today'),
  deck: param.name.optional(),
  skipDates: z.array(param.date).optional().describe('YYYY-MM-DD'),
  dryRun: param.flag,
};
export const spreadOutput = {
  cardsMoved: out.number,
  /** `count` is the day's share of the backlog, and `total` is all that is then due on that day. */
  perDay: z.array(out.dayCount.extend({ total: out.number })),
};

/** Changes when cards come up, and nothing else about them. */
@Injectable()
export class QueueOrder {
  constructor(
    private readonly selector: Selector,
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
    private readonly study: StudyPort,
    private readonly runner: WriteRunner,
  ) {}

  /** As in Anki, a note's cards share a position. Ids keep the given order; a search keeps the current one. */
  async reposition(
    request: InputOf<typeof repositionInput>,
  ): Promise<OutputOf<typeof repositionOutput>> {
    const { changes, shifts } = await this.runner.runOrThrow(async () => {
      const ids = await this.selector.cardIds(request);
      const records = await this.cards.records([
        ...(await this.cards.among(ids, 'is:new -deck:filtered')),
      ]);
      const cards = ids.flatMap((id) => records.get(id) ?? []);
      if (!request.cards && !request.notes) cards.sort((a, b) => a.schedule.due - b.schedule.due);
      if (cards.length < ids.length)
        currentJob().warn(
          `Passed over as not new, or in a filtered deck: ${counted(ids.length - cards.length, 'card')}.`,
        );

      const notes = unique(cards.map(({ noteId }) => noteId));
      const order = request.shuffle ? shuffle(notes) : notes;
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
    { start, shift }: InputOf<typeof repositionInput>,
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
    const later = [...(await this.cards.records(await others(''))).values()];
    return later.flatMap((card) =>
      withDue(card, Math.min(card.schedule.due + last - start + 1, LAST_POSITION)),
    );
  }

  async spread(request: InputOf<typeof spreadInput>): Promise<OutputOf<typeof spreadOutput>> {
    const { changes, perDay } = await this.runner.runOrThrow(async () => {
      const tree = await this.decks.tree();
      const period = Array.from({ length: request.days }, (_, day) => day);

      const scope = inDecks(tree.family(request.deck));
      const due = `${scope} ${REVIEWS_DUE}`;
      const byDay = period.map((day) => `${scope} prop:due${day === 0 ? '<=' : '='}${day}`);
      const [today, cards, [borrowed = 0, ...dueOn]] = await Promise.all([
        this.study.today(),
        this.cards.findRecords(`${due} -deck:filtered`),
        this.cards.count([`${due} deck:filtered`, ...byDay]),
      ]);
      const offsets = period.filter((day) => !request.skipDates?.includes(today.plus(day)));
      if (offsets.length === 0) throw invalid('skipDates leaves no day to study on.');
      const staying = dueOn.map((count, day) => (day === 0 ? count - cards.length : count));
      const onSkipped = sum(staying.filter((_, day) => !offsets.includes(day)));
      if (onSkipped > 0)
        currentJob().warn(
          `Not in the backlog, and still due on skipped dates: ${counted(onSkipped, 'card')}.`,
        );
      if (borrowed > 0)
        currentJob().warn(`Left in filtered decks: ${counted(borrowed, 'due card')}.`);

      const [first] = cards;
      const dayNumber = first
        ? await this.study.dayNumber({ cardId: first.cardId, due: first.schedule.due })
        : 0;

      const risk = (card: CardRecord): number => forgettingRisk(card, dayNumber);
      cards.sort((a, b) => risk(b) - risk(a) || a.cardId - b.cardId);
      const loads = offsets.map((day) => staying[day] ?? 0);
      const shares = divideEvenly(cards.length, loads);
      const perDay = offsets.map((day, index) => ({ day, cards: cards.splice(0, shares[index]) }));
      // Cards that stay on today keep their due date, so that Anki still knows how overdue they are.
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

/** The time from the last review until tomorrow, divided by the interval. Higher means more likely forgotten. */
function forgettingRisk({ schedule: { due, interval } }: CardRecord, dayNumber: number): number {
  return (dayNumber + 1 - due + interval) / Math.max(interval, 1);
}

function shuffle<T>(items: T[]): T[] {
  const keyed = items.map((item) => ({ item, key: Math.random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}
