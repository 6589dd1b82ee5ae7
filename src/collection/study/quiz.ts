import { Injectable } from '@nestjs/common';
import { CardQueue } from '@/anki/replies';
import { ACTIVE, inDecks } from '@/content/search';
import { Failure, failureAsValue } from '@/core/failure';
import { currentJob } from '@/core/job';
import { pageOf, type Paging } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { DeckReader, type DueCounts } from '../decks/deck-reader';
import { type Deck, isWithin } from '../decks/deck-tree';
import type { RatingChange, Seen } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { cardsOf } from '../write/writer';
import { Calendar } from './calendar';
import { CardViewer, type ListedCard } from './card-viewer';
import { Queues } from './queues';
import { RatingGuard } from './rating-guard';
import { type Rated, Ratings } from './ratings';
import type { Round, Scope } from './round';
import { Rounds } from './rounds';

const STATE_QUERIES = {
  new: `is:new ${ACTIVE}`,
  learning: `is:learn ${ACTIVE}`,
  suspended: 'is:suspended',
  buried: 'is:buried',
};

interface ListRequest extends Paging {
  withAnswer: boolean;
}

interface CardList {
  cards: ListedCard[];
  total: number;
  returned: number;
  hasMore: boolean;
}

interface RateRequest {
  cardId: number;
  rating: number;
  /** Asks for the next question. What it leaves out is as in the quiz that the card came from. */
  next?: Partial<Scope>;
}

interface Continuation {
  next: ListedCard | null;
  counts: DueCounts;
}

/** What was found out about the next question before the rating went out. */
interface Lookahead {
  scope: Scope;
  round?: Round;
  roots: Deck[];
  /** `null` if the rated card is the last. Absent if the round must be built anew. */
  upcoming?: Promise<ListedCard | Failure> | null;
  upcomingNote?: number;
}

@Injectable()
export class Quiz {
  private readonly rounds = new Rounds();
  private readonly guard = new RatingGuard();

  constructor(
    private readonly queues: Queues,
    private readonly ratings: Ratings,
    private readonly viewer: CardViewer,
    private readonly calendar: Calendar,
    private readonly cards: CardReader,
    private readonly decks: DeckReader,
    private readonly road: WriteRoad,
  ) {
    road.onWrite(({ changes }) => {
      if (changes.some(({ kind }) => kind !== 'rating')) this.rounds.expire();
      for (const change of changes)
        if (change.kind === 'ratingRemoval') this.guard.shown(change.cardId);
    });
  }

  async start(
    scope: Scope,
    request: ListRequest,
  ): Promise<CardList & { counts: DueCounts; order: 'exact' | 'approximate' }> {
    // Ratings need the date, and asking now costs them no request.
    const [{ round, counts }] = await Promise.all([
      this.queues.build(scope),
      this.calendar.today(),
    ]);
    const list = await this.list(
      round.entries().map(({ cardId }) => cardId),
      request,
    );
    this.rounds.add(round);
    this.rounds.asked(round, cardsOf(list.cards));
    return { ...list, counts, order: round.exact ? 'exact' : 'approximate' };
  }

  async inState(
    state: 'due' | keyof typeof STATE_QUERIES,
    deck: string | undefined,
    request: ListRequest,
  ): Promise<CardList> {
    if (state === 'due') {
      const { round } = await this.queues.build({ deck, includeNew: false, includeLearning: true });
      return this.list(
        round.entries().map(({ cardId }) => cardId),
        request,
      );
    }
    const tree = await this.decks.tree();
    const within = deck === undefined ? '' : inDecks(tree.family(deck));
    return this.list(await this.cards.find(`${within} ${STATE_QUERIES[state]}`), request);
  }

  present(cardId: number, withAnswer: boolean): ReturnType<CardViewer['present']> {
    this.guard.shown(cardId);
    return this.viewer.present(cardId, withAnswer);
  }

  /** For a caller that shows a card by itself. */
  shown(cardId: number): void {
    this.guard.shown(cardId);
  }

  /** The card that would come next if this one were rated now. */
  following(cardId: number): number | undefined {
    const entries = this.rounds.of(cardId)?.entries();
    return entries?.find((other) => other.cardId !== cardId)?.cardId;
  }

  /** Two requests: one checks this card and the next, one rates and reads back. */
  async rate({ cardId, rating, next }: RateRequest): Promise<Rated & Partial<Continuation>> {
    let counts: Promise<DueCounts | Failure> | undefined;
    const { seen, today, ahead } = await this.guard.once(cardId, rating, async () => {
      const report = await this.road.run(
        async () => {
          const [change, today, ahead] = await Promise.all([
            this.ratings.plan(cardId, rating),
            this.calendar.today(),
            next && this.lookAhead(cardId, next),
          ]);
          return { summary: `Rate card ${cardId}`, changes: [change], change, today, ahead };
        },
        {
          readAlong: ({ ahead }) => {
            counts = ahead && this.decks.dueCounts(ahead.roots).catch(failureAsValue);
          },
        },
      );
      return { ...report.plan, seen: report.confirmed(report.plan.change) };
    });
    this.rounds.advance(seen.card, seen.dueAgain);

    const rated = await this.ratings.describe(seen, today);
    if (!ahead) return rated;
    const continuation = await this.continue(ahead, seen, await counts).catch(failureAsValue);
    if (!(continuation instanceof Failure)) return { ...rated, ...continuation };
    currentJob().warn(
      `The rating is saved, but the next card is not known: ${continuation.message}`,
    );
    return rated;
  }

  private async lookAhead(cardId: number, asked: Partial<Scope>): Promise<Lookahead> {
    const round = this.rounds.of(cardId);
    const scope = {
      deck: asked.deck ?? round?.scope.deck,
      includeNew: asked.includeNew ?? round?.scope.includeNew ?? false,
      includeLearning: round?.scope.includeLearning ?? true,
    };
    const goesOn = round?.isCurrent && round.covers(scope);
    const entry = goesOn ? round.entries().find((other) => other.cardId !== cardId) : undefined;
    const [tree, card] = await Promise.all([
      this.decks.tree(),
      entry && this.ratings.studyable(entry.cardId).catch(failureAsValue),
    ]);

    const found = { scope, round, roots: tree.roots(scope.deck) };
    if (!card) return { ...found, upcoming: goesOn ? null : undefined };
    const unchanged =
      !(card instanceof Failure) &&
      (entry?.reps === undefined ? card.queue === CardQueue.review : card.reps === entry.reps) &&
      found.roots.some(({ name }) => isWithin(card.deckName, name));
    if (!unchanged) return found;
    return {
      ...found,
      upcoming: this.viewer.list(card).catch(failureAsValue),
      upcomingNote: card.note,
    };
  }

  private async continue(
    { scope, round, upcoming, upcomingNote }: Lookahead,
    { card }: Seen<RatingChange>,
    counts: DueCounts | Failure | undefined,
  ): Promise<Continuation> {
    const again = upcoming === null && round?.has(card.cardId);
    const next = again ? await this.viewer.list(card) : await upcoming;
    if (next && counts && !(next instanceof Failure) && !(counts instanceof Failure)) {
      // The rating may have buried a sibling in another top-level deck.
      if (upcomingNote !== card.note || (await this.cards.matches(next.cardId, ACTIVE))) {
        this.guard.shown(next.cardId);
        this.rounds.asked(round, [next.cardId]);
        return { next, counts };
      }
    }
    const fresh = await this.start(scope, { limit: 1, offset: 0, withAnswer: false });
    return { next: fresh.cards[0] ?? null, counts: fresh.counts };
  }

  private async list(ids: number[], request: ListRequest): Promise<CardList> {
    const { page, hasMore } = pageOf(ids, request);
    const infos = await this.cards.read(page);
    const cards = await Promise.all(
      infos.map((card) => this.viewer.list(card, request.withAnswer)),
    );
    page.forEach((cardId) => this.guard.shown(cardId));
    return { cards, total: ids.length, returned: cards.length, hasMore };
  }
}
