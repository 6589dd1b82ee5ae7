import { Injectable } from '@nestjs/common';
import { CardType } from '@/anki/replies';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { DeckReader } from '../decks/deck-reader';
import { type CardSelection, Selector } from '../selector';
import { Calendar } from '../study/calendar';
import type { DueRange, Rescheduling } from '../write/change';
import { afterWrite } from '../write/report';
import { WriteRoad } from '../write/write-road';
import { cardsOf } from '../write/writer';
import { CardReader } from './card-reader';
import { CardRecords } from './card-records';
import { stageOf } from './card-state';
import { DueDates } from './due-dates';

const LISTED = 100;
/** Anki's longest interval. */
const MAX_DAYS = 36_500;

interface Forgotten {
  cardsAffected: number;
  reset: {
    cardId: number;
    previousState: string;
    previousIntervalDays: number;
    reps: number;
    lapses: number;
  }[];
  hasMore?: true;
}

interface Dated {
  cardsAffected: number;
  days: string;
  intervalOverwritten: boolean;
  /** A dry run has the dates alone, and for a range of days the first and the last. */
  scheduled: {
    cardId: number;
    intervalDays?: number;
    due?: number;
    dueDate?: string;
    dueBetween?: string[];
  }[];
  hasMore?: true;
}

@Injectable()
export class Scheduling {
  constructor(
    private readonly selector: Selector,
    private readonly cards: CardReader,
    private readonly records: CardRecords,
    private readonly dueDates: DueDates,
    private readonly calendar: Calendar,
    private readonly decks: DeckReader,
    private readonly road: WriteRoad,
  ) {}

  async forget(selection: CardSelection): Promise<Forgotten> {
    const changes = await this.reschedule(selection, 'new');
    const reset = changes.slice(0, LISTED).map(({ cardId, before }) => ({
      cardId,
      previousState: stageOf(before),
      previousIntervalDays: before.interval,
      reps: before.reps,
      lapses: before.lapses,
    }));
    return { cardsAffected: changes.length, reset, ...unlisted(changes.length) };
  }

  async setDueDate(request: CardSelection & { days: string }): Promise<Dated> {
    const range = parseDays(request.days);
    const changes = await this.reschedule(request, range);
    const listed = cardsOf(changes.slice(0, LISTED));
    const scheduled = request.dryRun
      ? await this.predict(listed, range)
      : ((await afterWrite(this.describe(listed))) ?? []);
    const studied = changes.filter(({ before }) => before.type >= CardType.review);
    const refitted = await afterWrite(this.refitsIntervals(cardsOf(studied)));
    return {
      cardsAffected: changes.length,
      days: request.days,
      intervalOverwritten: range.setInterval || refitted === true,
      scheduled,
      ...unlisted(changes.length),
    };
  }

  /** With FSRS, newer Anki fits the interval to the new date unasked. Its presets have FSRS-6's key. */
  private async refitsIntervals(ids: number[]): Promise<boolean> {
    const [cardId] = await this.cards.among(ids, 'prop:s>0');
    if (cardId === undefined) return false;
    const [card] = (await this.records.read([cardId])).values();
    return card !== undefined && 'fsrsParams6' in (await this.decks.config({ name: card.deck }));
  }

  private async predict(ids: number[], { from, to }: DueRange): Promise<Dated['scheduled']> {
    const today = await this.calendar.today();
    const [first, last] = [today.plus(from), today.plus(to)];
    const when = from === to ? { dueDate: first } : { dueBetween: [first, last] };
    return ids.map((cardId) => ({ cardId, ...when }));
  }

  private async describe(ids: number[]): Promise<Dated['scheduled']> {
    const cards = await this.cards.read(ids);
    const dates = await this.dueDates.of(cards);
    return cards.map(({ cardId, interval, due }) => ({
      cardId,
      intervalDays: interval,
      due,
      dueDate: dates.get(cardId),
    }));
  }

  private async reschedule(
    selection: CardSelection,
    after: Rescheduling['after'],
  ): Promise<Rescheduling[]> {
    const { changes } = await this.road.runWhole(async () => {
      const selected = [
        ...(await this.records.readWhole(await this.selector.cardIds(selection))).values(),
      ];
      const cards = selected.filter(
        ({ schedule }) => after !== 'new' || schedule.type !== CardType.new,
      );
      const woken = cards.filter(({ schedule }) => schedule.queue < 0).length;
      if (woken > 0)
        currentJob().warn(`This puts ${counted(woken, 'suspended or buried card')} back in play.`);
      if (cards.length < selected.length) {
        currentJob().warn(
          `Passed over as new already: ${counted(selected.length - cards.length, 'card')}.`,
        );
      }
      const verb = after === 'new' ? 'Reset' : 'Set the due date of';
      return {
        summary: `${verb} ${counted(cards.length, 'card')}`,
        changes: cards.map(({ cardId, schedule: before, borrowed }): Rescheduling => ({
          kind: 'rescheduling',
          cardId,
          before,
          after,
          borrowed: borrowed || undefined,
        })),
      };
    }, selection);
    return changes;
  }
}

function unlisted(count: number): { hasMore?: true; hint?: string } {
  if (count <= LISTED) return {};
  return { hasMore: true, hint: `Only ${LISTED} are listed. The call covers all ${count} cards.` };
}

function parseDays(days: string): DueRange {
  const [, first, last = first, mark] = /^(\d+)(?:-(\d+))?(!)?$/.exec(days) ?? [];
  const [from, to] = [Number(first), Number(last)];
  if (from <= to && to <= MAX_DAYS) return { from, to, setInterval: mark !== undefined };
  throw invalid(
    `"${days}" is not a number of days from today, or a rising range of them, up to ${MAX_DAYS}.`,
    '"0" is today, "3-7" a random day in that range, and "1!" also sets the interval.',
  );
}
