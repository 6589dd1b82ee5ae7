import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { CardType } from '@/anki/client/actions/replies';
import { cardIdsOf } from '@/anki/ports/batch';
import { stageOf } from '@/anki/ports/card-state';
import { CardPort } from '@/anki/ports/cards';
import { DeckPort } from '@/anki/ports/decks';
import { StudyPort } from '@/anki/ports/study';
import { afterWrite } from '@/changes/report';
import { WriteRunner } from '@/changes/write-runner';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { type CardSelection, Selector } from '@/features/selection/selector';
import type { DueRange, Rescheduling } from './schedule.change';

const MAX_LISTED = 100;
/** Anki's longest interval. */
const MAX_DAYS = 36_500;

export const forgetCardsOutput = {
  cardsAffected: out.number,
  reset: z.array(
    z.object({
      cardId: out.number,
      previousState: out.text,
      previousIntervalDays: out.number,
      reps: out.number,
      lapses: out.number,
    }),
  ),
};

export const setDueDateInput = { days: param.name, ...param.cardSelection };
export const setDueDateOutput = {
  cardsAffected: out.number,
  days: out.text,
  intervalOverwritten: out.flag,
  /** A dry run gives only `dueDate`, or `dueBetween` for a range of days. */
  scheduled: z.array(
    z.object({
      cardId: out.number,
      intervalDays: out.number.optional(),
      due: out.number.optional(),
      dueDate: out.text.optional(),
      dueBetween: out.names.optional(),
    }),
  ),
};
type Scheduled = OutputOf<typeof setDueDateOutput>['scheduled'];

@Injectable()
export class Scheduling {
  constructor(
    private readonly selector: Selector,
    private readonly cards: CardPort,
    private readonly study: StudyPort,
    private readonly decks: DeckPort,
    private readonly runner: WriteRunner,
  ) {}

  async forget(selection: CardSelection): Promise<OutputOf<typeof forgetCardsOutput>> {
    const changes = await this.reschedule(selection, 'new');
    const reset = changes.slice(0, MAX_LISTED).map(({ cardId, before }) => ({
      cardId,
      previousState: stageOf(before),
      previousIntervalDays: before.interval,
      reps: before.reps,
      lapses: before.lapses,
    }));
    return { cardsAffected: changes.length, reset, ...truncationNotice(changes.length) };
  }

  async setDueDate(
    request: InputOf<typeof setDueDateInput>,
  ): Promise<OutputOf<typeof setDueDateOutput>> {
    const range = parseDays(request.days);
    const changes = await this.reschedule(request, range);
    const listed = cardIdsOf(changes.slice(0, MAX_LISTED));
    const scheduled = request.dryRun
      ? await this.predict(listed, range)
      : ((await afterWrite(this.describe(listed))) ?? []);
    const studied = changes.filter(({ before }) => before.type >= CardType.review);
    const adjusted = await afterWrite(this.adjustsIntervals(cardIdsOf(studied)));
    return {
      cardsAffected: changes.length,
      days: request.days,
      intervalOverwritten: range.setInterval || adjusted === true,
      scheduled,
      ...truncationNotice(changes.length),
    };
  }

  /** With FSRS, newer Anki always adjusts the interval to the new date. Only its presets have `fsrsParams6`. */
  private async adjustsIntervals(ids: number[]): Promise<boolean> {
    const [cardId] = await this.cards.among(ids, 'prop:s>0');
    if (cardId === undefined) return false;
    const [card] = (await this.cards.records([cardId])).values();
    return card !== undefined && 'fsrsParams6' in (await this.decks.config({ name: card.deck }));
  }

  private async predict(ids: number[], { from, to }: DueRange): Promise<Scheduled> {
    const today = await this.study.today();
    const [first, last] = [today.plus(from), today.plus(to)];
    const when = from === to ? { dueDate: first } : { dueBetween: [first, last] };
    return ids.map((cardId) => ({ cardId, ...when }));
  }

  private async describe(ids: number[]): Promise<Scheduled> {
    const cards = await this.cards.read(ids);
    const dates = await this.cards.dueDates(cards);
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
    const { changes } = await this.runner.runOrThrow(async () => {
      const selected = [
        ...(await this.cards.wholeRecords(await this.selector.cardIds(selection))).values(),
      ];
      const cards = selected.filter(
        ({ schedule }) => after !== 'new' || schedule.type !== CardType.new,
      );
      const reactivated = cards.filter(({ schedule }) => schedule.queue < 0).length;
      if (reactivated > 0)
        currentJob().warn(
          `This puts ${counted(reactivated, 'suspended or buried card')} back in play.`,
        );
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

function truncationNotice(count: number): { hasMore?: true; hint?: string } {
  if (count <= MAX_LISTED) return {};
  return {
    hasMore: true,
    hint: `Only ${MAX_LISTED} are listed. The call covers all ${count} cards.`,
  };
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
