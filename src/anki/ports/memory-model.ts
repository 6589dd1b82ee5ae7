// Loads ts-fsrs, so import it with `await import()`.
import { clamp, computeDecayFactor, default_w, FSRSAlgorithm, type Grade, S_MIN } from 'ts-fsrs';
import { z } from 'zod';
import { type DeckConfig, ReviewType } from '../client/actions/replies';
import { type AnkiDay, DAY_MS } from './anki-day';
import { isAnswer, isReset, type LogRow, type MemoryState, type StudyCard } from './memory';

/** What Anki used before FSRS-6, for a preset that was never optimised. */
const FSRS5_DEFAULTS = [
  0.40255, 1.18385, 3.173, 15.69105, 7.1949, 0.5345, 1.4604, 0.0046, 1.54575, 0.1192, 1.01925,
  1.9395, 0.11, 0.29605, 2.2698, 0.2315, 2.9898, 0.51655, 0.6621,
];
const USUAL_FACTOR = 2500;
/** Under FSRS, the log's `factor` holds the difficulty, from 100 to this. */
const HIGHEST_DIFFICULTY_FACTOR = 1100;

const historyOptions = z.object({
  /** The retention that is assumed where a card's history is missing. */
  sm2Retention: z.number().min(0.5).max(0.999).catch(0.9),
  ignoreRevlogsBeforeDate: z.string().catch(''),
});

/** FSRS as the user's Anki runs it for one preset. */
export class MemoryModel extends FSRSAlgorithm {
  private readonly hasFsrs6: boolean;
  private readonly curve: { decay: number; factor: number };
  private readonly pastRetention: number;
  private readonly ignoresBefore: number;

  constructor(preset: DeckConfig) {
    super({});
    this.hasFsrs6 = preset.fsrsParams6 !== undefined;
    const given = [preset.fsrsParams6, preset.fsrsParams5, preset.fsrsWeights].find((params) =>
      [17, 19, 21].includes(params?.length ?? 0),
    );
    const w = asFsrs6(given ?? (this.hasFsrs6 ? default_w : FSRS5_DEFAULTS));
    // Set past the library, which would clip older parameters and put each read through a slow proxy.
    this.param = { ...this.param, w };
    this.curve = computeDecayFactor(w);
    const { sm2Retention, ignoreRevlogsBeforeDate } = historyOptions.parse(preset);
    this.pastRetention = sm2Retention;
    this.ignoresBefore = Date.parse(ignoreRevlogsBeforeDate) || 0;
  }

  /** The library's curve, without working out its constants for each of millions of calls. */
  recall(stability: number, days: number): number {
    return Math.exp(this.curve.decay * Math.log(1 + (this.curve.factor * days) / stability));
  }

  /** The chance to recall a card now. Before FSRS-6, Anki counts whole days. */
  recallNow(stability: number, lastReviewAt: number, today: AnkiDay): number {
    const days = this.hasFsrs6
      ? (Date.now() - lastReviewAt) / DAY_MS
      : today.daysSince(lastReviewAt);
    return this.recall(stability, Math.max(days, 0));
  }

  /** The days until the chance to recall falls to `retention`. */
  daysUntil(stability: number, retention: number): number {
    return (stability * (retention ** (1 / this.curve.decay) - 1)) / this.curve.factor;
  }

  /** After a rating, `days` after the one before. */
  after(memory: MemoryState | undefined, days: number, rating: number): MemoryState {
    return this.next_state(
      memory ?? null,
      days,
      rating,
      memory && this.recall(memory.stability, days),
    );
  }

  /** In FSRS-5, Hard on the same day lowers stability. */
  override next_short_term_stability(stability: number, rating: Grade): number {
    if (this.hasFsrs6) return super.next_short_term_stability(stability, rating);
    const [scale = 0, offset = 0] = this.param.w.slice(17);
    return Math.max(stability * Math.exp(scale * (rating - 3 + offset)), S_MIN);
  }

  /** What Anki would work out for a studied card: from its log, or else from its interval and ease. */
  memoryOf(card: Pick<StudyCard, 'log' | 'interval' | 'factor'>, today: AnkiDay): MemoryState {
    return this.replay(card.log(), today) ?? this.fromSm2(card.interval, card.factor);
  }

  /** Starts where the card was last learnt. If that is cut off or ignored, the first interval stands in. */
  private replay(log: LogRow[], today: AnkiDay): MemoryState | undefined {
    const answers = log.slice(log.findLastIndex(isReset) + 1).filter(isAnswer);
    const isLearning = (row?: LogRow): boolean => row?.type === ReviewType.learning;
    let start = answers.findLastIndex((row, at) => isLearning(row) && !isLearning(answers[at - 1]));
    const isWhole = (answers[start]?.id ?? -1) >= this.ignoresBefore;
    if (!isWhole)
      start = answers.findIndex(
        ({ id, ivl }) => id > this.ignoresBefore && (ivl >= 1 || ivl * 1000 <= -DAY_MS),
      );
    const first = answers[start];
    if (!first) return undefined;

    let memory = isWhole
      ? this.after(undefined, 0, first.ease)
      : this.fromSm2(first.ivl, first.factor);
    let daysAgo = today.daysSince(first.id);
    for (const { id, ease } of answers.slice(start + 1)) {
      memory = this.after(memory, daysAgo - today.daysSince(id), ease);
      daysAgo = today.daysSince(id);
    }
    return memory;
  }

  /** The memory for which FSRS would give this interval, and then grow it by this ease. */
  private fromSm2(interval: number, factor: number): MemoryState {
    const stability = Math.max(interval, 1) / this.daysUntil(1, this.pastRetention);
    const [scale = 0, saturation = 0, spacing = 0] = this.param.w.slice(8);
    const growth =
      Math.exp(scale) * stability ** -saturation * Math.expm1((1 - this.pastRetention) * spacing);
    const difficulty =
      factor > 0 && factor <= HIGHEST_DIFFICULTY_FACTOR
        ? 1 + (9 * (factor - 100)) / 1000
        : 11 - ((factor || USUAL_FACTOR) / 1000 - 1) / growth;
    return { stability, difficulty: clamp(difficulty, 1, 10) };
  }
}

/** The library's own conversion prints to stdout, which carries the protocol. */
function asFsrs6(params: readonly number[]): number[] {
  if (params.length === 21) return [...params];
  if (params.length === 19) return [...params, 0, 0.5];
  const [initial = 0, slope = 0, step = 0] = params.slice(4);
  const difficulty = [initial + 2 * slope, Math.log(3 * slope + 1) / 3, step + 0.5];
  return asFsrs6([...params.toSpliced(4, 3, ...difficulty), 0, 0]);
}
