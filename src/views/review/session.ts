import type { DueCounts } from '@/anki/ports/decks';
import type { ReviewStart, ViewedCard } from '@/features/study/viewed-cards';
import { fetchData, say } from '../shared/host';
import { messageOf } from '../shared/refusal';
import { type Card, prepare, sourceOf } from './card/prepare';
import type { Side } from './card/side';
import { cardChanged, LEECH, NO_UNDO, ratingRefused } from './notices';
import { type Answer, check, RatingLog } from './rating-log';

/** AnkiConnect cannot undo a rating, so with it a rating is delayed this long to allow an undo. */
const HOLD_MS = 3000;
/** Anki's longest limit on the time of an answer. */
const LONGEST_ANSWER_MS = 7_200_000;

export interface State {
  phase: 'loading' | 'question' | 'answer' | 'finished' | 'stopped' | 'failed';
  card?: Card;
  counts?: DueCounts;
  problem?: string;
}

const LOADING = { phase: 'loading', card: undefined } as const;

/** One study session. The next card shows at once; ratings are sent in order, then the shown card is verified. */
export class Session {
  state: State = { phase: 'loading' };
  readonly log = new RatingLog();
  private deck?: string;
  private undoMode: ReviewStart['undo'] = 'off';
  private askedAt = 0;
  /** The card to ask when the screen is next empty, as after an undo. */
  private first?: number;
  private upcoming?: { source: string; card?: Card };
  private hold?: ReturnType<typeof setTimeout>;
  private toUndo?: Answer;
  /** Only the latest rating can be undone, and only once. */
  private undoable?: Answer;
  private writing?: Promise<void>;
  private loads = 0;

  constructor(private readonly onChange: () => void) {}

  /** The side on screen. */
  get side(): Side | undefined {
    return this.state.card?.[this.state.phase === 'answer' ? 'answer' : 'question'];
  }

  get offersUndo(): boolean {
    return this.undoable !== undefined && this.undoMode !== 'off';
  }

  /** Also used to retry after a failure: it sends the ratings that are not saved yet. */
  start(deck = this.deck): void {
    this.deck = deck;
    this.set({ ...LOADING, problem: undefined });
    void this.sync();
  }

  reveal(): void {
    if (this.state.phase !== 'question') return;
    this.set({ phase: 'answer', problem: undefined });
    void this.sync();
  }

  rate(rating: number): void {
    const { card, phase } = this.state;
    if (!card || phase !== 'answer') return;
    const { cardId, version, queue, front, back } = card;
    this.undoable = {
      card: { cardId, version, queue, front, back },
      rating,
      milliseconds: Math.min(Math.round(performance.now() - this.askedAt), LONGEST_ANSWER_MS),
      status: 'unsent',
    };
    this.log.add(this.undoable);

    const next = this.upcoming?.card;
    this.show(next, { problem: undefined });
    if (next && this.undoMode === 'inAnki' && !this.writing) {
      this.hold = setTimeout(() => void this.sync(), HOLD_MS);
      void this.verify(next);
    } else {
      void this.sync();
    }
  }

  undo(): void {
    const answer = this.undoable;
    if (!answer) return;
    if (answer.status === 'unsent') {
      this.log.remove(answer);
      this.first = answer.card.cardId;
    } else if (this.undoMode === 'here') {
      this.toUndo = answer;
    } else {
      return this.set({ problem: NO_UNDO[this.undoMode] });
    }
    this.undoable = undefined;
    this.start();
  }

  /** Stops the screen at once. The promise resolves when the pending ratings are sent. */
  stop(): Promise<void> {
    const hasFailed = this.state.phase === 'failed';
    const written = this.hold ? this.sync() : this.writing;
    if (this.state.phase !== 'finished')
      this.set({ phase: 'stopped', card: undefined, ...(hasFailed && { problem: undefined }) });
    return Promise.resolve(written);
  }

  /** For when the user leaves the view or comes back to it, perhaps from Anki. */
  catchUp(): void {
    if (this.state.card) void this.sync();
  }

  ask(text: string): void {
    say(text).catch((error) => this.set({ problem: messageOf(error) }));
  }

  fail(error: unknown): void {
    const phase = this.state.phase === 'stopped' ? 'stopped' : 'failed';
    this.set({ phase, card: undefined, problem: messageOf(error) });
  }

  /** Sends all unsaved ratings, then updates the screen. */
  private sync(): Promise<void> {
    clearTimeout(this.hold);
    this.hold = undefined;
    this.loads += 1;
    return (this.writing ??= this.write().then(
      () => {
        this.writing = undefined;
        if (this.state.card) void this.verify(this.state.card);
        else if (this.state.phase === 'loading') void this.load();
      },
      (error) => {
        this.writing = undefined;
        this.fail(error);
      },
    ));
  }

  private async write(): Promise<void> {
    for (let answer; (answer = this.log.open[0] ?? this.toUndo);) {
      const isUndo = answer === this.toUndo && (answer.changeId || answer.status === 'saved');
      await (isUndo ? this.sendUndo(answer) : this.save(answer));
    }
  }

  private async save(answer: Answer): Promise<void> {
    const outcome = await this.log.send(answer, this.deck);
    const { refusal, current, next, counts = this.state.counts, warnings } = outcome;
    if (refusal) {
      if (this.undoable === answer) this.undoable = undefined;
      if (this.toUndo === answer) this.toUndo = undefined;
      this.first = current?.cardId;
    }
    const isLeech = warnings?.some((warning) => warning.includes('leech'));
    const problem = refusal ? ratingRefused(outcome) : isLeech ? LEECH : this.state.problem;
    const isOutdated = this.state.card && (current || next === null);
    this.set({ counts, problem, ...(isOutdated && LOADING) });
  }

  private async sendUndo(answer: Answer): Promise<void> {
    const isUndone = answer.changeId && (await this.log.undo(answer));
    this.toUndo = undefined;
    if (isUndone) this.first = answer.card.cardId;
    this.set(isUndone ? {} : { problem: NO_UNDO.here });
  }

  private async load(): Promise<void> {
    const load = ++this.loads;
    const isWanted = (): boolean => load === this.loads && this.state.phase === 'loading';
    try {
      const start = await fetchData<ReviewStart>('viewCard', {
        deck: this.deck,
        first: this.first,
      });
      const card = start.card && (await prepare(start.card));
      if (!isWanted()) return;
      this.first = undefined;
      this.undoMode = start.undo;
      this.show(card, { phase: card ? 'question' : 'finished', counts: start.counts });
      if (card) await this.verify(card);
    } catch (error) {
      if (isWanted()) this.fail(error);
    }
  }

  /** Replaces the card on screen if it changed in Anki. Ignores errors, since the rating checks again. */
  private async verify(card: Card): Promise<void> {
    const isHolding = this.hold !== undefined;
    const checked = await check(card).catch(() => undefined);
    if (!checked || this.state.card !== card) return;
    const { current } = checked;
    if (!current) {
      this.set({ ...LOADING, problem: cardChanged(checked) });
      return void this.sync();
    }
    if (sourceOf(current) !== card.source) {
      const fresh = await prepare(current);
      if (this.state.card !== card) return;
      fresh.question.typed = card.question.typed;
      const phase = fresh.front === card.front ? this.state.phase : 'question';
      const problem = checked.obstacle ? cardChanged(checked) : this.state.problem;
      this.set({ card: fresh, phase, problem });
    }
    // While a rating is delayed, the server's queue still has that card, so its next card is wrong.
    if (!isHolding) await this.preload(checked.card);
  }

  private async preload(card?: ViewedCard): Promise<void> {
    if (card && sourceOf(card) === this.upcoming?.source) return;
    const upcoming: Session['upcoming'] = card && { source: sourceOf(card) };
    this.upcoming = upcoming;
    if (card && upcoming) upcoming.card = await prepare(card);
  }

  private show(card: Card | undefined, change: Partial<State>): void {
    this.upcoming = undefined;
    this.askedAt = performance.now();
    this.set({ phase: card ? 'question' : 'loading', card, ...change });
  }

  private set(change: Partial<State>): void {
    this.state = { ...this.state, ...change };
    this.onChange();
  }
}
