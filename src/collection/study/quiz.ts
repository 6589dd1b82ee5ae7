import { Injectable } from '@nestjs/common';
import { type CardInfo, CardQueue } from '@/anki/replies';
import { ACTIVE, inDecks } from '@/content/search';
import { Failure, failureAsValue } from '@/core/failure';
import { currentJob } from '@/core/job';
import { pageOf, type Paging } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { DeckReader, type DueCounts } from '../decks/deck-reader';
import { type Deck, isWithin } from '../decks/deck-tree';
import { Selector } from '../selector';
import type { RatingChange, Seen } from '../write/change';
import { afterWrite } from '../write/report';
import { WriteRoad } from '../write/write-road';
import type { AnkiDay } from './anki-day';
import { Calendar } from './calendar';
import { CardViewer, type ListedCard } from './card-viewer';
import { StaleReviewer } from './classic/stale-reviewer';
import { Queues } from './queues';
import { RatingGuard } from './rating-guard';
import { type Rated, Ratings } from './ratings';
import type { Round, Scope } from './round';
import { Rounds } from './rounds';
import { type Showing, ShownCards } from './shown-cards';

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

interface RateRequest extends Showing {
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
  upcoming?: CardInfo | null;
}

/** What is read in the rating's own request, right behind it. */
interface ReadAlong {
  today: Promise<AnkiDay | Failure>;
  counts?: Promise<DueCounts | Failure>;
  onScreen?: Promise<number | undefined>;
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
    private readonly selector: Selector,
    private readonly road: WriteRoad,
    private readonly shownCards: ShownCards,
    private readonly reviewer: StaleReviewer,
  ) {
    road.onWrite(({ changes }) => {
      if (changes.some(({ kind }) => kind !== 'rating')) this.rounds.expire();
      for (const change of changes)
        if (change.kind === 'ratingRemoval') this.guard.forget(change.cardId);
    });
  }

  async start(
    scope: Scope,
    request: ListRequest,
  ): Promise<CardList & { counts: DueCounts; order: 'exact' | 'approximate' }> {
    const { cardIds, counts, exact } = await this.startRound(scope, request);
    return {
      ...(await this.list(cardIds, request)),
      counts,
      order: exact ? 'exact' : 'approximate',
    };
  }

  /** Builds today's queue. `paging` says which of its cards the caller is about to ask. */
  async startRound(
    scope: Scope,
    paging: Paging = { limit: 1, offset: 0 },
  ): Promise<{ cardIds: number[]; counts: DueCounts; exact: boolean }> {
    const { round, counts } = await this.queues.build(scope);
    const cardIds = round.entries().map(({ cardId }) => cardId);
    this.rounds.add(round);
    this.rounds.asked(round, pageOf(cardIds, paging).page);
    return { cardIds, counts, exact: round.exact };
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

  async present(cardId: number, withAnswer: boolean): ReturnType<CardViewer['present']> {
    await this.selector.refuseNoteIds([cardId]);
    return this.viewer.present(cardId, withAnswer);
  }

  /** The card that would come next if this one were rated now. */
  following(cardId: number): number | undefined {
    const entries = this.rounds.of(cardId)?.entries();
    return entries?.find((other) => other.cardId !== cardId)?.cardId;
  }

  /** A view says what it showed, and for how long. For a chat, the server remembers both. */
  async rate(request: RateRequest): Promise<Rated & Partial<Continuation>> {
    const { cardId, rating } = request;
    const isChat = !request.version;
    if (isChat) await this.selector.refuseNoteIds([cardId]);
    const remembered = isChat ? this.shownCards.of(cardId) : {};
    const version = request.version ?? remembered.version;
    const milliseconds = request.milliseconds ?? remembered.milliseconds;
    const record = (): ReturnType<Quiz['record']> =>
      this.record({ ...request, version, milliseconds });
    const { seen, ahead, read } = await (version
      ? record()
      : this.guard.once(cardId, rating, record));
    this.shownCards.rated();
    this.rounds.advance(seen.card, seen.dueAgain);

    const onScreen = await read.onScreen;
    if (onScreen) await afterWrite(this.reviewer.moveOn(onScreen, seen.card));
    const today = await read.today;
    if (today instanceof Failure)
      currentJob().warn(
        `The rating is saved, but the card's next date is not known: ${today.message}`,
      );
    const rated = await this.ratings.describe(seen, today instanceof Failure ? undefined : today);
    if (!ahead) return rated;

    try {
      const { card, counts } = await this.nextCard(ahead, seen, await read.counts);
      const next = card ? await this.viewer.list(card) : null;
      if (card && isChat) this.shownCards.questionShown(card);
      return { ...rated, next, counts };
    } catch (error) {
      const { message } = failureAsValue(error);
      currentJob().warn(`The rating is saved, but the next card is not known: ${message}`);
      return rated;
    }
  }

  /** Two requests: one checks this card and the next, one rates and reads back. */
  private async record({ cardId, rating, next, ...showing }: RateRequest): Promise<{
    seen: Seen<RatingChange>;
    ahead?: Lookahead;
    read: ReadAlong;
  }> {
    let read!: ReadAlong;
    const report = await this.road.run(
      async () => {
        const [change, ahead, hasReviewer] = await Promise.all([
          this.ratings.plan(cardId, rating, showing),
          next && this.lookAhead(cardId, next),
          this.reviewer.isPossible(),
        ]);
        return { summary: `Rate card ${cardId}`, changes: [change], change, ahead, hasReviewer };
      },
      {
        readAlong: ({ ahead, hasReviewer }) => {
          read = {
            // After the rating, since over AnkiConnect the day is inferred from the review log.
            today: this.calendar.today().catch(failureAsValue),
            counts: ahead && this.decks.dueCounts(ahead.roots).catch(failureAsValue),
            onScreen: hasReviewer ? this.reviewer.cardOnScreen() : undefined,
          };
        },
      },
    );
    return { seen: report.confirmed(report.plan.change), ahead: report.plan.ahead, read };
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
    return unchanged ? { ...found, upcoming: card } : found;
  }

  private async nextCard(
    { scope, round, upcoming }: Lookahead,
    { card: rated }: Seen<RatingChange>,
    counts: DueCounts | Failure | undefined,
  ): Promise<{ card?: CardInfo; counts: DueCounts }> {
    const card = upcoming === null && round?.has(rated.cardId) ? rated : upcoming;
    if (card && counts && !(counts instanceof Failure)) {
      // The rating may have buried a sibling in another top-level deck.
      const isSibling = card !== rated && card.note === rated.note;
      if (!isSibling || (await this.cards.matches(card.cardId, ACTIVE))) {
        this.rounds.asked(round, [card.cardId]);
        return { card, counts };
      }
    }
    const fresh = await this.startRound(scope);
    const [first] = await this.cards.read(fresh.cardIds.slice(0, 1));
    return { card: first, counts: fresh.counts };
  }

  private async list(ids: number[], request: ListRequest): Promise<CardList> {
    const { page, hasMore } = pageOf(ids, request);
    const infos = await this.cards.read(page);
    const cards = await Promise.all(
      infos.map((card) => this.viewer.list(card, request.withAnswer)),
    );
    for (const card of infos) this.shownCards.questionShown(card);
    return { cards, total: ids.length, returned: cards.length, hasMore };
  }
}
