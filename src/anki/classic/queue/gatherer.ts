import type { CardValues, DeckConfig } from '../../client/actions/replies';
import { lineageOf } from '../../ports/deck-tree';
import type { QueueEntry } from '../../ports/study';

type LimitedQueue = Exclude<QueueEntry['queue'], 'learning'>;

/** What decides a card's place in the queue. `due` is only compared, and `note` is only used for burying. */
export type Candidate = Pick<CardValues, 'cardId' | 'deckName' | 'due'> &
  Partial<Pick<CardValues, 'mod' | 'note' | 'ord' | 'reps'>>;

export interface DeckRules {
  config: DeckConfig;
  /** How many more cards of each kind the daily limits allow from the deck and its subdecks. */
  remaining: Record<LimitedQueue, number>;
}

const BURIES: Record<LimitedQueue, (config: DeckConfig) => boolean> = {
  new: (config) => config.new.bury,
  review: (config) => config.rev.bury,
  dayLearning: (config) => config.buryInterdayLearning,
};

/** Gathers cards as Anki does: within the limits of their deck and its parents, unless a sibling buries them. */
export class Gatherer {
  readonly gathered: Record<LimitedQueue, Candidate[]> = { new: [], review: [], dayLearning: [] };
  /** For each note, the presets of its cards that were seen so far. */
  private readonly seenNotes = new Map<Candidate['note'], DeckConfig[]>();

  /** `rules` holds the studied deck and its subdecks, by name. */
  constructor(private readonly rules: ReadonlyMap<string, DeckRules>) {}

  remaining(deckName: string, kind: LimitedQueue): number {
    return Math.min(...this.limitsOn(deckName).map(({ remaining }) => remaining[kind]));
  }

  /** Records a card, so that it can bury its later siblings. */
  markSeen({ note, deckName }: Candidate): void {
    const config = this.rules.get(deckName)?.config;
    if (config && note) this.seenNotes.set(note, [...(this.seenNotes.get(note) ?? []), config]);
  }

  gather(cards: readonly Candidate[], kind: LimitedQueue): void {
    for (const card of cards) {
      if (!this.rules.has(card.deckName) || this.remaining(card.deckName, kind) <= 0) continue;
      const buried = this.seenNotes.get(card.note)?.some(BURIES[kind]);
      this.markSeen(card);
      if (buried) continue;
      this.gathered[kind].push(card);
      for (const { remaining } of this.limitsOn(card.deckName)) remaining[kind] -= 1;
    }
  }

  private limitsOn(deckName: string): DeckRules[] {
    return lineageOf(deckName).flatMap((name) => this.rules.get(name) ?? []);
  }
}
