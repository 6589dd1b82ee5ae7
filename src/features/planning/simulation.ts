// Studies the cards day by day, as the user would. Loads ts-fsrs, so import it with `await import()`.
import { setImmediate } from 'node:timers/promises';
import { CardType, ReviewType } from '@/anki/client/actions/replies';
import { type AnkiDay, DAY_MS } from '@/anki/ports/anki-day';
import { isWithin } from '@/anki/ports/deck-tree';
import type { StudyCard, StudyState } from '@/anki/ports/memory';
import { currentJob } from '@/core/job';
import { Allowance } from './allowance';
import { GATHER, type StudyDeck } from './deck-limits';
import { AGAIN, type Habits, ratingAt } from './habits';
import { Line } from './line';
import type { PlannedSettings } from './planned-settings';
import { type Progress, Scheduler } from './scheduler';

/** A few cards are simulated many times over, so that luck evens out. */
const RUNS = { cards: 6000, most: 40 };
/** A card that is still in its steps after this many answers waits until tomorrow. */
const MOST_ANSWERS_A_DAY = 12;
/** The forgetting curve is within 0.05 points of a straight line over this share of a memory's age and stability. */
const STRAIGHT_SHARE = 1 / 16;

export interface Scenario extends StudyState {
  today: AnkiDay;
  habits: Habits;
  settings: PlannedSettings;
  /** For each day before the exam, the seconds that it has for study. */
  seconds: number[];
}

/** Averages over the runs. */
export interface DayForecast {
  new: number;
  reviews: number;
  seconds: number;
  /** How many cards would be remembered before the day's study. */
  remembered: number;
  rememberedIfStopped: number;
}

export interface CardRecall {
  isUnseen: boolean;
  now: number;
  /** On the day of the exam. */
  ifStopped: number;
}

export interface Forecast {
  /** The last is the day of the exam. */
  days: DayForecast[];
  /** By card id. */
  withoutStudy: Map<number, CardRecall>;
  allowances: Map<StudyDeck, Allowance>;
  /** The days on which time ran out. */
  shortDays: Set<number>;
  /** The reviews that were due before the exam, and are left undone. */
  overdueOnTheDay: number;
}

interface Home {
  scheduler: Scheduler;
  /** Of the deck and its parents. */
  allowances: Allowance[];
  /** Where a new card comes in line. `chance` is from 0 to 1. */
  place: (position: number, chance: number) => number;
}

interface Card extends Progress {
  cardId: number;
  home: Home;
  /** Days from today. */
  due: number;
  lastDay: number;
  recallNow: number;
  /** The first day whose total does not have its recall yet. */
  uncounted: number;
  /** Its place among the new cards, or among the reviews of one day. */
  place: number;
  /** The state of its own random numbers, so that it has the same luck in every plan. */
  seed: number;
}

/** The same scenario always gives the same forecast. */
export function forecast(scenario: Scenario): Promise<Forecast> {
  return new Simulation(scenario).forecast();
}

class Simulation {
  private readonly allowances: Map<StudyDeck, Allowance>;
  private readonly shortDays = new Set<number>();
  private readonly runs: number;
  private readonly days: DayForecast[];
  private readonly remembered: Float64Array;

  constructor(private readonly scenario: Scenario) {
    const { settings, cards, seconds, newIgnoresReviewLimit } = scenario;
    this.allowances = new Map(
      [...settings].map(([deck, own]) => [deck, new Allowance(deck, own, newIgnoresReviewLimit)]),
    );
    this.runs = Math.min(Math.ceil(RUNS.cards / cards.length), RUNS.most);
    const empty = { new: 0, reviews: 0, seconds: 0, remembered: 0, rememberedIfStopped: 0 };
    this.days = [...seconds, 0].map(() => ({ ...empty }));
    this.remembered = new Float64Array(this.days.length);
  }

  async forecast(): Promise<Forecast> {
    const { days, runs, allowances, shortDays } = this;
    const examDay = days.length - 1;
    const homes = this.homes();
    const start = this.scenario.cards.map((card) => this.cardOf(card, homes));
    const ifStopped = new Float64Array(days.length);
    const withoutStudy = new Map<number, CardRecall>();
    for (const card of start)
      withoutStudy.set(card.cardId, {
        isUnseen: !card.memory,
        now: card.recallNow,
        ifStopped: addRecall(ifStopped, card, examDay, 1),
      });

    let overdueOnTheDay = 0;
    for (let run = 0; run < runs; run++) {
      const cards = start.map((card, index) => ({
        ...card,
        uncounted: 0,
        seed: run * start.length + index,
      }));
      await this.run(cards);
      for (const card of cards) {
        addRecall(this.remembered, card, examDay, 1 / runs);
        if (!card.memory)
          for (const allowance of card.home.allowances) allowance.leavesUnseen = true;
        else if (card.due < examDay) overdueOnTheDay += 1 / runs;
      }
    }
    for (const [day, totals] of days.entries()) {
      totals.remembered = this.remembered[day] ?? 0;
      totals.rememberedIfStopped = ifStopped[day] ?? 0;
    }
    return { days, withoutStudy, allowances, shortDays, overdueOnTheDay };
  }

  /** By deck id. */
  private homes(): Map<number, Home> {
    const { settings, fsrs } = this.scenario;
    const homes = [...settings].map(([deck, { desiredRetention }], order): [number, Home] => {
      const lineage = [...this.allowances].filter(([{ name }]) => isWithin(deck.name, name));
      const gather = lineage[0]?.[0].preset.newGatherPriority;
      const place: Home['place'] = (position, chance) => {
        if (gather === GATHER.lowestPosition) return position;
        if (gather === GATHER.highestPosition) return -position;
        if (gather === GATHER.randomNotes || gather === GATHER.randomCards) return chance;
        return order * 2 ** 32 + position;
      };
      const scheduler = new Scheduler(deck.preset, fsrs ? desiredRetention : undefined);
      return [deck.id, { scheduler, place, allowances: lineage.map(([, allowance]) => allowance) }];
    });
    return new Map(homes);
  }

  private cardOf(card: StudyCard, homes: Map<number, Home>): Card {
    const { today } = this.scenario;
    const { cardId, type, due, interval, factor, stepsLeft } = card;
    const home = homes.get(card.deckId) as Home;
    const { model } = home.scheduler;
    const isNew = type === CardType.new;
    const memory = isNew ? undefined : (card.memory ?? model.memoryOf(card, today));
    const lastReviewAt = card.lastReviewAt ?? Date.now() + Math.min(due - interval, 0) * DAY_MS;
    const earliest = card.isBuried ? 1 : -Infinity;
    return {
      cardId,
      home,
      type,
      stepsLeft,
      interval,
      factor,
      memory,
      due: Math.max(isNew ? 0 : due, earliest),
      lastDay: Math.min(-today.daysSince(lastReviewAt), 0),
      recallNow: memory ? model.recallNow(memory.stability, lastReviewAt, today) : 0,
      uncounted: 0,
      place: due,
      seed: 0,
    };
  }

  private async run(cards: Card[]): Promise<void> {
    const [unseen, waiting] = [new Line<Card>(), new Line<Card>()];
    const dueOn = this.days.map((): Card[] => []);
    for (const card of cards) {
      card.place = card.memory ? random(card) : card.home.place(card.place, random(card));
      if (card.memory) dueOn[Math.max(card.due, 0)]?.push(card);
    }
    unseen.add(cards.filter(({ memory }) => !memory).sort((a, b) => a.place - b.place));
    let pause = performance.now();

    for (const [day, totals] of this.days.entries()) {
      waiting.add(dueOn[day]?.sort(inReviewOrder) ?? []);
      const budget = this.scenario.seconds[day];
      if (!budget) continue;

      for (const allowance of this.allowances.values()) allowance.startDay(day);
      let spent = 0;
      const offer = (card: Card): 'done' | 'later' | 'full' => {
        if (card.due > day) return 'later';
        if (!isAllowed(card, day)) return 'full';
        if (spent >= budget) {
          this.shortDays.add(day);
          return 'full';
        }
        const isNew = !card.memory;
        for (const allowance of card.home.allowances) allowance.take(isNew);
        totals[isNew ? 'new' : 'reviews'] += 1 / this.runs;
        addRecall(this.remembered, card, day, 1 / this.runs);
        spent += this.study(card, day);
        if (isNew) card.place = random(card);
        dueOn[card.due]?.push(card);
        return 'done';
      };
      waiting.serve(offer);
      unseen.serve(offer);
      totals.seconds += spent / this.runs;

      if (performance.now() - pause < 50) continue;
      // Lets other calls, and a cancellation, through.
      await setImmediate();
      currentJob().signal?.throwIfAborted();
      pause = performance.now();
    }
  }

  /** Answers a card until it is done for the day, and gives the seconds that this took. */
  private study(card: Card, day: number): number {
    const { first, passed, repeated, seconds } = this.scenario.habits;
    const { scheduler } = card.home;
    let elapsed = card.memory ? day - card.lastDay : 0;
    const isForgotten =
      card.memory && random(card) >= scheduler.model.recall(card.memory.stability, elapsed);
    let rating = isForgotten ? AGAIN : ratingAt(card.memory ? passed : first, random(card));
    let [spent, wait] = [0, 0];
    for (let answers = 0; wait === 0 && answers < MOST_ANSWERS_A_DAY; answers++) {
      // A card's type is one above that of the log row that its answer writes.
      spent += seconds[Math.max(card.type - 1, ReviewType.learning)]?.[rating - 1] ?? 0;
      wait = scheduler.answer(card, rating, elapsed, random(card));
      rating = ratingAt(repeated[rating - 1] ?? passed, random(card));
      elapsed = 0;
    }
    card.lastDay = day;
    card.due = day + Math.max(wait, 1);
    return spent;
  }
}

/** Every deck in the way is asked, so that each notes it. No limit holds back the learning steps of today. */
function isAllowed({ home, memory, type }: Card, day: number): boolean {
  if (day === 0 && memory && type !== CardType.review) return true;
  let allowed = true;
  for (const allowance of home.allowances) allowed = allowance.allows(!memory) && allowed;
  return allowed;
}

/** Learning cards first, and then the longest overdue. */
function inReviewOrder(a: Card, b: Card): number {
  const stage = Number(a.type === CardType.review) - Number(b.type === CardType.review);
  return stage || a.due - b.due || a.place - b.place;
}

/** Adds a card's recall to each day's total up to `last`, and gives its recall on that day. */
function addRecall(totals: Float64Array, card: Card, last: number, weight: number): number {
  const { home, memory, lastDay, recallNow, uncounted } = card;
  const { model } = home.scheduler;
  const recallOn = (day: number): number =>
    !memory ? 0 : day === 0 ? recallNow : model.recall(memory.stability, day - lastDay);
  let [day, recall] = [uncounted, recallOn(uncounted)];
  while (memory && day < last) {
    const span = day === 0 ? 1 : Math.ceil((day - lastDay + memory.stability) * STRAIGHT_SHARE);
    const end = Math.min(day + (span || 1), last);
    const slope = (recallOn(end) - recall) / (end - day);
    for (; day < end; day++, recall += slope) totals[day] = (totals[day] ?? 0) + recall * weight;
  }
  if (day === last) totals[day] = (totals[day] ?? 0) + recall * weight;
  card.uncounted = last + 1;
  return recall;
}

/** The card's next number from 0 to 1: a counter, put through MurmurHash3's finaliser. */
function random(card: Card): number {
  let bits = (card.seed = (card.seed + 0x9e3779b9) | 0);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}
