import { get_fuzz_range } from 'ts-fsrs';
import { z } from 'zod';
import { CardType, type DeckConfig } from '@/anki/client/actions/replies';
import type { MemoryState } from '@/anki/ports/memory';
import { MemoryModel } from '@/anki/ports/memory-model';
import { AGAIN, EASY, GOOD, HARD } from './habits';

const DAY_MINUTES = 1440;
const LOWEST_FACTOR = 1300;
/** For Again, Hard, Good and Easy. */
const FACTOR_CHANGES = [-200, -150, 0, 150];
/** Anki does not vary a shorter interval. */
const SHORTEST_FUZZED = 2.5;

const positive = (usual: number): z.ZodCatch<z.ZodNumber> => z.number().positive().catch(usual);
const steps = z.array(z.number()).catch([]);

/** What schedules a card, with Anki's defaults for what is missing or damaged. */
const presetOptions = z.object({
  new: z.object({
    delays: steps,
    ints: z.array(z.number()).catch([]),
    initialFactor: positive(2500),
  }),
  lapse: z.object({ delays: steps, mult: z.number().catch(0), minInt: positive(1) }).prefault({
    delays: [],
    mult: 0,
    minInt: 1,
  }),
  rev: z.object({
    maxIvl: positive(36_500),
    ivlFct: positive(1),
    ease4: positive(1.3),
    hardFactor: positive(1.2),
  }),
});

/** What an answer changes. */
export interface Progress {
  type: number;
  stepsLeft: number;
  interval: number;
  factor: number;
  memory?: MemoryState;
}

/** Anki's scheduler for the cards of one deck: learning steps, and then FSRS or SM-2. */
export class Scheduler {
  readonly model: MemoryModel;
  private readonly options: z.output<typeof presetOptions>;
  private readonly daysPerStability?: number;

  /** Without `retention`, it schedules by SM-2. */
  constructor(preset: DeckConfig, retention?: number) {
    this.model = new MemoryModel(preset);
    this.options = presetOptions.parse(preset);
    this.daysPerStability = retention && this.model.daysUntil(1, retention);
  }

  /** Changes the card, and gives the days until it is due: 0 for later today. `chance` is from 0 to 1. */
  answer(card: Progress, rating: number, elapsed: number, chance: number): number {
    card.memory = this.model.after(card.memory, elapsed, rating);
    if (card.type === CardType.new) {
      card.type = CardType.learning;
      card.stepsLeft = this.options.new.delays.length;
    }
    if (card.type === CardType.review) {
      card.interval = this.intervalAfterReview(card, rating, elapsed);
      card.factor = Math.max(
        this.factorOf(card) + (FACTOR_CHANGES[rating - 1] ?? 0),
        LOWEST_FACTOR,
      );
      if (rating === AGAIN) card.type = CardType.relearning;
    }
    const step = card.type === CardType.review ? undefined : this.nextStep(card, rating);
    if (step !== undefined) return step < DAY_MINUTES ? 0 : Math.round(step / DAY_MINUTES);

    const days = this.daysPerStability
      ? card.memory.stability * this.daysPerStability
      : this.sm2Interval(card, rating);
    card.type = CardType.review;
    return (card.interval = this.fuzzed(days, chance));
  }

  /** In minutes. `undefined` if the card graduates. */
  private nextStep(card: Progress, rating: number): number | undefined {
    const { delays } = card.type === CardType.learning ? this.options.new : this.options.lapse;
    const left = Math.max(Math.min(card.stepsLeft, delays.length), 1);
    if (rating === EASY) return undefined;
    card.stepsLeft = rating === AGAIN ? delays.length : left - Number(rating === GOOD);
    return delays[delays.length - card.stepsLeft];
  }

  /** By SM-2. */
  private intervalAfterReview(card: Progress, rating: number, elapsed: number): number {
    const { rev, lapse } = this.options;
    const { interval } = card;
    if (rating === AGAIN) return Math.max(Math.floor(interval * lapse.mult), lapse.minInt);
    const late = Math.max(elapsed - interval, 0);
    const ease = (this.factorOf(card) / 1000) * rev.ivlFct;
    const least = rev.hardFactor > 1 ? interval + 1 : 1;
    const hard = Math.max(interval * rev.hardFactor * rev.ivlFct, least);
    if (rating === HARD) return hard;
    const good = Math.max((interval + late / 2) * ease, hard + 1);
    return rating === GOOD ? good : Math.max((interval + late) * ease * rev.ease4, good + 1);
  }

  private sm2Interval({ type, interval }: Progress, rating: number): number {
    const [good = 1, easy = 4] = this.options.new.ints;
    if (type === CardType.learning) return rating === EASY ? easy : good;
    return interval + Number(type === CardType.relearning && rating === EASY);
  }

  private factorOf({ factor }: Progress): number {
    return factor >= LOWEST_FACTOR ? factor : this.options.new.initialFactor;
  }

  private fuzzed(days: number, chance: number): number {
    const { maxIvl } = this.options.rev;
    if (days < SHORTEST_FUZZED) return Math.min(Math.max(Math.round(days), 1), maxIvl);
    const { min_ivl: least, max_ivl: most } = get_fuzz_range(days, 0, maxIvl);
    return least + Math.floor(chance * (most - least + 1));
  }
}
