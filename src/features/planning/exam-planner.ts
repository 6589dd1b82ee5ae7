import { Injectable } from '@nestjs/common';
import { Abilities } from '@/anki/ports/abilities';
import { type AnkiDay, DAY_MS } from '@/anki/ports/anki-day';
import { CardPort } from '@/anki/ports/cards';
import { DEFAULT_DECK_ID } from '@/anki/ports/deck-tree';
import { DeckPort } from '@/anki/ports/decks';
import { MemoryPort, type StudyCard } from '@/anki/ports/memory';
import { StudyPort } from '@/anki/ports/study';
import { Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { spread, sum, unique } from '@/core/lists';
import { counted, rounded } from '@/core/numbers';
import { explainNoMatch } from '@/features/selection/search-hints';
import { anyOf, inDeckNamed } from '@/text/search';
import { warnOfAssumptions } from './assumptions';
import { type StudyDeck, studyDecksOf } from './deck-limits';
import type { Exam } from './exam';
import { type Habits, habitsOf } from './habits';
import { limitsOf } from './limited-by';
import { stepsOf, suggestionsOf } from './next-steps';
import type { Plan, PlanChart, PlanRequest } from './plan.schemas';
import { plannedSettings, withReviewLimits } from './planned-settings';
import { isNew, isOverdue, type Root, rootsOf } from './roots';
import type { DayForecast } from './simulation';
import { WeakestTags } from './weakest-tags';
import { rowsOf, totalOf } from './workload';

const MAX_DAYS = 730;
/** Habits come from the logs of `most` cards. With fewer than `least` studied ones, that many others are added. */
const HABIT_CARDS = { least: 50, most: 600 };

@Injectable()
export class ExamPlanner {
  constructor(
    private readonly abilities: Abilities,
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
    private readonly memory: MemoryPort,
    private readonly study: StudyPort,
    private readonly tags: WeakestTags,
  ) {}

  async plan(request: PlanRequest): Promise<Plan & { forView: PlanChart }> {
    const exam = await this.examOf(request);
    const { today, cards, studyDays, roots, forecast } = exam;
    const share = (remembered: number): number => rounded(remembered / cards.length, 3);
    const days = forecast.days.map((day, index) => ({
      date: today.plus(index),
      recall: share(day.remembered),
      recallIfStopped: share(day.rememberedIfStopped),
      ...totalOf([day]),
    }));
    const [first, last] = [forecast.days[0], forecast.days.at(-1)] as [DayForecast, DayForecast];
    const hasTime = studyDays.includes(true);
    return {
      date: request.date,
      studyDays: studyDays.filter(Boolean).length,
      cards: cards.length,
      unseen: cards.filter(isNew).length,
      suspended: exam.suspended,
      recall: {
        now: share(first.remembered),
        ifStopped: share(last.rememberedIfStopped),
        onTheDay: share(last.remembered),
      },
      unseenOnTheDay: exam.unseenOnTheDay,
      newPerDayNeeded: hasTime ? sum(roots.map(({ needed }) => needed)) : undefined,
      total: totalOf(forecast.days),
      perDay: rowsOf(forecast.days.slice(0, -1), today),
      limitedBy: limitsOf(exam),
      weakest: await this.tags.among(`${exam.search} -is:suspended`, forecast.withoutStudy),
      steps: hasTime ? stepsOf(exam) : [],
      suggestions: suggestionsOf(exam, await this.abilities.has('work with filtered decks')),
      hint: hasTime
        ? 'A forecast, with unseen cards as 0 in recall. Nothing was changed.'
        : 'No day of study is left before the exam. Unseen cards count as 0 in recall.',
      forView: { date: request.date, days },
    };
  }

  /** The reads run one after another, to keep each freeze of Anki short. */
  private async examOf(request: PlanRequest): Promise<Exam> {
    const [today, tree, { forecast: simulate }] = await Promise.all([
      this.study.today(),
      this.decks.tree(),
      import('./simulation.js'),
    ]);
    const studyDays = studyDaysOf(request, today);
    const deck = request.deck === undefined ? undefined : tree.get(request.deck).name;
    const query = request.query?.trim();
    const search = [deck && inDeckNamed(deck), query && `(${query})`].filter(Boolean).join(' ');
    const [suspended = 0] = await this.cards.count([`${search} is:suspended`]);
    const state = await this.memory.studyState(`${search} -is:suspended`, today, studyDays.length);
    const { cards, fsrs } = state;
    if (cards.length === 0) throw await this.nothingToStudy(search, suspended);

    // Anki shows a card whose deck is gone in Default.
    const deckIds = new Set(tree.all.map(({ id }) => id));
    for (const card of cards) if (!deckIds.has(card.deckId)) card.deckId = DEFAULT_DECK_ID;

    const decks = await studyDecksOf(state, tree, this.decks);
    const roots = await rootsOf(state, decks, { deck, studyDays }, this.cards);
    const habits = await this.habitsOf(cards, today);
    const planned = plannedSettings(roots, fsrs ? request : { ...request, retention: undefined });
    const scenario = { ...state, today, habits, settings: planned };
    const forecast = await simulate({
      ...scenario,
      seconds: await this.budgetOf(request, studyDays, search, today),
    });
    const unlimited = studyDays.map((studies) => (studies ? Infinity : 0));
    const isShort = forecast.shortDays.size > 0;
    const busiestDayOf = (of: StudyDeck): number => forecast.allowances.get(of)?.busiestDay ?? 0;

    const exam = {
      ...{ request, today, studyDays, search, cards, suspended, fsrs, roots, forecast },
      overdue: cards.filter(isOverdue).length,
      settings: withReviewLimits(planned, roots, busiestDayOf),
      unseenOnTheDay: cards.filter(isNew).length - totalOf(forecast.days).new,
      unhurried: isShort ? await simulate({ ...scenario, seconds: unlimited }) : undefined,
    };
    warnOfAssumptions(exam, habits);
    if (search) await this.warnOfOtherCards(roots, cards);
    return exam;
  }

  private async nothingToStudy(search: string, suspended: number): Promise<Failure> {
    if (suspended > 0)
      return invalid(
        `Every selected card is suspended (${suspended}), so there is nothing to study.`,
        `Call unsuspend with the query ${`${search} is:suspended`.trim()} and plan again.`,
      );
    const hint = await explainNoMatch(search, this.decks);
    return new Failure('notFound', 'No card is selected.', hint ?? 'Check deck and query.');
  }

  private async habitsOf(cards: StudyCard[], today: AnkiDay): Promise<Habits> {
    const { least, most } = HABIT_CARDS;
    const own = cards.flatMap((card) => (card.lastReviewAt && !isNew(card) ? card.cardId : []));
    const others = own.length < least ? await this.cards.find('prop:reps>0') : [];
    const ids = unique([...spread(own, most), ...spread(others, least)]);
    return habitsOf([...(await this.cards.logs(ids)).values()], today);
  }

  /** The seconds of each day. Today has what the user has not spent on these cards yet. */
  private async budgetOf(
    { minutesPerDay = Infinity }: PlanRequest,
    studyDays: boolean[],
    search: string,
    today: AnkiDay,
  ): Promise<number[]> {
    const rated = minutesPerDay < Infinity ? await this.cards.find(`${search} rated:1`) : [];
    const rows = [...(await this.cards.logs(rated)).values()].flat();
    const spent = sum(rows.map(({ id, time }) => (today.daysSince(id) === 0 ? time / 1000 : 0)));
    return studyDays.map((studies, day) =>
      studies ? Math.max(minutesPerDay * 60 - (day === 0 ? spent : 0), 0) : 0,
    );
  }

  private async warnOfOtherCards(roots: Root[], cards: StudyCard[]): Promise<void> {
    const selected = new Set(cards.map(({ cardId }) => cardId));
    const tops = anyOf(roots.map(({ family }) => inDeckNamed(family[0]?.name ?? '')));
    const waiting = await this.cards.find(`${tops} (is:new or is:due) -is:suspended`);
    const sharing = waiting.filter((id) => !selected.has(id)).length;
    if (sharing > 0)
      currentJob().warn(
        `The forecast gives the daily limits and the time to the selected cards alone. New or due in the same top-level decks: ${counted(sharing, 'other card')}.`,
      );
  }
}

function studyDaysOf({ date, skipDates = [] }: PlanRequest, today: AnkiDay): boolean[] {
  const length = (Date.parse(date) - Date.parse(today.date)) / DAY_MS;
  if (length < 0)
    throw invalid(`${date} is past: in Anki, today is ${today.date}.`, 'Check the year.');
  if (length > MAX_DAYS)
    throw invalid(
      `A plan covers at most ${MAX_DAYS} days.`,
      `Give a date up to ${today.plus(MAX_DAYS)}.`,
    );
  const skipped = new Set(skipDates);
  return Array.from({ length }, (_, day) => !skipped.has(today.plus(day)));
}
