import type { CardValues, DeckConfig } from '@/anki/replies';
import { lineageOf } from '../../decks/deck-tree';
import type { QueueEntry } from '../queue';

export type Limited = Exclude<QueueEntry['queue'], 'learning'>;

/** What places a card in the queue. Only the order of `due` counts, and `note` only for burying. */
export type Candidate = Pick<CardValues, 'cardId' | 'deckName' | 'due'> &
  Partial<Pick<CardValues, 'mod' | 'note' | 'ord' | 'reps'>>;

export interface DeckRules {
  config: DeckConfig;
  /** How many more cards of each kind the deck may give, its subdecks included. */
  room: Record<Limited, number>;
}

const BURIES: Record<Limited, (config: DeckConfig) => boolean> = {
  new: (config) => config.new.bury,
  review: (config) => config.rev.bury,
  dayLearning: (config) => config.buryInterdayLearning,
};

/** Takes cards as Anki does: while their deck and its parents have room, and no sibling buries them. */
export class Gatherer {
  readonly taken: Record<Limited, Candidate[]> = { new: [], review: [], dayLearning: [] };
  /** For each note, the presets of its cards that were met so far. */
  private readonly met = new Map<Candidate['note'], DeckConfig[]>();

  /** `rules` holds the studied deck and its subdecks, by name. */
  constructor(private readonly rules: ReadonlyMap<string, DeckRules>) {}

  get buries(): boolean {
    const kinds = Object.values(BURIES);
    return [...this.rules.values()].some(({ config }) => kinds.some((buries) => buries(config)));
  }

  room(deckName: string, kind: Limited): number {
    return Math.min(...this.limitsOn(deckName).map(({ room }) => room[kind]));
  }

  /** Notes a card, so that it can bury the siblings that come later. */
  meet({ note, deckName }: Candidate): void {
    const config = this.rules.get(deckName)?.config;
    if (config && note) this.met.set(note, [...(this.met.get(note) ?? []), config]);
  }

  offer(cards: readonly Candidate[], kind: Limited): void {
    for (const card of cards) {
      if (!this.rules.has(card.deckName) || this.room(card.deckName, kind) <= 0) continue;
      const buried = this.met.get(card.note)?.some(BURIES[kind]);
      this.meet(card);
      if (buried) continue;
      this.taken[kind].push(card);
      for (const { room } of this.limitsOn(card.deckName)) room[kind] -= 1;
    }
  }

  private limitsOn(deckName: string): DeckRules[] {
    return lineageOf(deckName).flatMap((name) => this.rules.get(name) ?? []);
  }
}
