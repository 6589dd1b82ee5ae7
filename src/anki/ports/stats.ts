import { inDecks } from '@/text/search';
import type { ResultOf } from '../client/actions';
import { type Review, ReviewType } from '../client/actions/replies';
import type { AnkiDay } from './anki-day';
import type { Deck, DeckTree } from './deck-tree';
import { Port } from './port';

/** A deck and its subdecks, or all decks, with the cards that filtered decks have borrowed from them. */
export interface StatsScope {
  tree: DeckTree;
  decks: Deck[];
  /** The same as a search term. Empty for all decks. */
  query: string;
}

/** Each value, and how many cards have it. */
export type Histogram = (readonly [value: number, count: number])[];

export type States = Record<'new' | 'learning' | 'review' | 'suspended' | 'buried', number>;

/** Factors (ease in thousandths) and intervals are those of review and relearning cards. */
export interface CardTally {
  states: States;
  factors: Histogram;
  intervals: Histogram;
  /** The histograms are right at the edges that were asked for and at their ends, and close in between. */
  estimated?: boolean;
}

export interface Edges {
  factors: number[];
  intervals: number[];
}

/** `count` alike rows of the review log, which took `time` in all. */
export type ReviewGroup = ResultOf<'engine.tallyReviews'>[number];

/** What a study report is made of. It covers some days back, and as many ahead. */
export interface StudyTally {
  /** Manual reschedules included. */
  logRows: ReviewGroup[];
  /** The latest day without an answer that is older than `logRows`, as days ago. */
  earlierDayOff: () => Promise<number>;
  /** Cards by the days until they are due, with -1 for all overdue ones. */
  due: Histogram;
  /** The ids of the `HARDEST` cards with the most lapses. None is suspended. */
  hardest: number[];
  /** Notes' tags, joined by spaces, with their answers that count in true retention. */
  tagged: [tags: string, answers: number, passed: number][];
}

/** Given the field names of a note type, the position of the field to read. */
export type FieldChoice = (names: string[]) => number;
export type NoteField = [noteId: number, html: string];

export const HARDEST = 10;
export const MATURE_DAYS = 21;
const DAY_SECONDS = 86_400;

/** An interval reduced to what retention needs: 0 for under a day, 1 for young, and 21 for mature. */
export function maturityOf(interval: number): number {
  return interval >= MATURE_DAYS ? MATURE_DAYS : Number(interval >= 1 || interval <= -DAY_SECONDS);
}

type Answer = Pick<Review, 'ease' | 'type' | 'factor' | 'lastIvl'>;

/** An answer in a filtered deck that does not reschedule. */
export function isPreview({ type, factor }: Pick<Answer, 'type' | 'factor'>): boolean {
  return type === ReviewType.filtered && factor === 0;
}

/** Whether Anki counts an answer in true retention: it came after a wait of days, and was not cramming. */
export function countsForRetention({ ease, type, factor, lastIvl }: Answer): boolean {
  if (ease === 0 || isPreview({ type, factor })) return false;
  return type === ReviewType.review || maturityOf(lastIvl) > 0;
}

/** Figures and texts from all over the collection. */
export abstract class StatsPort extends Port {
  abstract study(scope: StatsScope, today: AnkiDay, days: number): Promise<StudyTally>;
  /** One field of each of very many notes, oldest first. It is empty where the choice finds none. */
  abstract fieldOfEach(noteIds: number[], choose: FieldChoice): Promise<NoteField[]>;
  abstract cards(scope: StatsScope, edges: Edges): Promise<CardTally>;
  /** The rows of the review log in the last `days` days, today included. */
  abstract logRows(scope: StatsScope, today: AnkiDay, days: number): Promise<ReviewGroup[]>;
  /** The latest day without an answer, from `daysAgo` backwards, as days ago. */
  abstract lastDayOff(scope: StatsScope, daysAgo: number): Promise<number>;

  async scopeOf(deck?: string): Promise<StatsScope> {
    const tree = await this.ports.decks.tree();
    const decks = tree.family(deck);
    return { tree, decks, query: deck === undefined ? '' : inDecks(decks) };
  }

  /** The rows that are answers, and not manual reschedules. */
  async reviews(scope: StatsScope, today: AnkiDay, days: number): Promise<ReviewGroup[]> {
    return (await this.logRows(scope, today, days)).filter(({ ease }) => ease > 0);
  }

  /** Gives a function that takes the chosen field from a reply in the form of `engine.noteFields`. */
  protected async fieldPicker(choose: FieldChoice): Promise<(json: string) => NoteField[]> {
    const types = await this.ports.noteTypes.all();
    const positions = new Map<number, number>();
    const positionIn = (typeId: number): number => {
      const position =
        positions.get(typeId) ?? choose(types.find(({ id }) => id === typeId)?.fields ?? []);
      positions.set(typeId, position);
      return position;
    };
    return (json) => {
      const rows = JSON.parse(json) as [noteId: number, typeId: number, fields: string][];
      // Without a copy, each field would keep its note's whole text in memory.
      const texts = structuredClone(
        rows.map(([, typeId, fields]) => fields.split('\x1f')[positionIn(typeId)]),
      );
      return rows.map(([noteId], at) => [noteId, texts[at] ?? '']);
    };
  }
}
