import { Injectable } from '@nestjs/common';
import { type CardInfo, CardQueue } from '@/anki/client/actions/replies';
import type { AnkiDay } from '@/anki/ports/anki-day';
import { CardPort } from '@/anki/ports/cards';
import { type Deck, isWithin } from '@/anki/ports/deck-tree';
import { DeckPort, type DueCounts } from '@/anki/ports/decks';
import { StudyPort } from '@/anki/ports/study';
import { WindowPort } from '@/anki/ports/window';
import type { ReadBack } from '@/changes/change';
import { afterWrite } from '@/changes/report';
import { WriteRunner } from '@/changes/write-runner';
import { Failure, failureAsValue } from '@/core/failure';
import { currentJob } from '@/core/job';
import { pageOf, type Paging } from '@/core/lists';
import type { InputOf, OutputOf } from '@/features/schemas';
import { Selector } from '@/features/selection/selector';
import { ACTIVE, inDecks } from '@/text/search';
import { parseVersion } from './card-version';
import { CardViewer } from './card-viewer';
import type {
  cardListOutput,
  getCardsInput,
  getDueCardsInput,
  getDueCardsOutput,
  Listing,
  Rated,
  RateRequest,
} from './quiz.schemas';
import { RatingGuard } from './rating-guard';
import type { RatingChange } from './rating.change';
import { Ratings } from './ratings';
import type { Round, Scope } from './round';
import { type BuiltRound, RoundBuilder } from './round-builder';
import { Rounds } from './rounds';
import { type ShownState, ShownCards } from './shown-cards';

const STATE_QUERIES = {
  new: `is:new ${ACTIVE}`,
  learning: `is:learn ${ACTIVE}`,
  suspended: 'is:suspended',
  buried: 'is:buried',
};

/** What is read about the next card before the rating is sent. */
interface Prefetch {
  scope: Scope;
  round?: Round;
  roots: Deck[];
  /** `null` if the rated card is the last. Absent if the round must be rebuilt. */
  upcoming?: CardInfo | null;
}

/** Reads that are sent in the same request as the rating, just after it. */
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
    private readonly ratings: Ratings,
    private readonly builder: RoundBuilder,
    private readonly viewer: CardViewer,
    private readonly study: StudyPort,
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
    private readonly selector: Selector,
    private readonly runner: WriteRunner,
    private readonly shownCards: ShownCards,
    private readonly window: WindowPort,
  ) {
    runner.onWrite(({ changes }) => {
      if (changes.some(({ kind }) => kind !== 'rating')) this.rounds.expire();
      for (const change of changes)
        if (change.kind === 'ratingRemoval') this.guard.forget(change.cardId);
    });
  }

  async start(
    request: InputOf<typeof getDueCardsInput>,
  ): Promise<OutputOf<typeof getDueCardsOutput>> {
    const { deck_name: deck, include_new: includeNew, include_learning: includeLearning } = request;
    const scope = { deck, includeNew, includeLearning };
    const { round, counts } = await this.startRound(scope, request);
    const listed = await this.list(round.cardIds(), request, round.unlisted);
    if (listed.cards[0]) this.prepare(listed.cards[0].cardId);
    return { ...listed, counts, order: round.exact ? 'exact' : 'approximate' };
  }

  /** Builds today's queue. `paging` says which of its cards the caller is about to ask. */
  async startRound(scope: Scope, paging: Paging = { limit: 1, offset: 0 }): Promise<BuiltRound> {
    const { round, counts } = await this.builder.build(scope, paging.offset + paging.limit);
    this.rounds.add(round);
    this.rounds.asked(round, pageOf(round.cardIds(), paging).page);
    return { round, counts };
  }

  async inState(request: InputOf<typeof getCardsInput>): Promise<OutputOf<typeof cardListOutput>> {
    const { card_state: state, deck_name: deck } = request;
    if (state === 'due') {
      const scope = { deck, includeNew: false, includeLearning: true };
      const { round } = await this.builder.build(scope, request.offset + request.limit);
      return this.list(round.cardIds(), request, round.unlisted);
    }
    const tree = await this.decks.tree();
    const within = deck === undefined ? '' : inDecks(tree.family(deck));
    return this.list(await this.cards.find(`${within} ${STATE_QUERIES[state]}`), request);
  }

  async present(
    cardId: number,
    withAnswer: boolean,
    open?: string[],
  ): ReturnType<CardViewer['present']> {
    await this.selector.refuseNoteIds([cardId]);
    const presented = await this.viewer.present(cardId, withAnswer, open);
    this.prepare(cardId);
    return presented;
  }

  /** The card that would come next if this one were rated now. */
  following(cardId: number): number | undefined {
    const cardIds = this.rounds.of(cardId)?.cardIds();
    return cardIds?.find((other) => other !== cardId);
  }

  /** A view passes the card's version and the answer time. For a chat, the server remembers both. */
  async rate(request: RateRequest): Promise<Rated> {
    const { card_id: cardId, rating } = request;
    const isChat = !request.version;
    if (isChat) await this.selector.refuseNoteIds([cardId]);
    const remembered = isChat ? this.shownCards.of(cardId) : {};
    const version = request.version ? parseVersion(request.version) : remembered.version;
    const milliseconds = request.time_ms ?? remembered.milliseconds;
    const record = (): ReturnType<Quiz['record']> =>
      this.record(request, { version, milliseconds });
    const { seen, prefetch, read } = await (version
      ? record()
      : this.guard.once(cardId, rating, record));
    this.shownCards.rated();
    this.rounds.advance(seen.card, seen.dueAgain);

    const onScreen = await read.onScreen;
    if (onScreen) await afterWrite(this.refreshReviewer(onScreen, seen.card));
    const today = await read.today;
    if (today instanceof Failure)
      currentJob().warn(
        `The rating is saved, but the card's next date is not known: ${today.message}`,
      );
    const rated = await this.ratings.describe(seen, today instanceof Failure ? undefined : today);
    if (!prefetch) return rated;

    try {
      const { card, counts } = await this.nextCard(prefetch, seen, await read.counts);
      const [next = null] = await this.viewer.list(card ? [card] : []);
      if (card) this.prepare(card.cardId);
      if (card && isChat) this.shownCards.questionShown(card);
      return { ...rated, next, counts };
    } catch (error) {
      const { message } = failureAsValue(error);
      currentJob().warn(`The rating is saved, but the next card is not known: ${message}`);
      return rated;
    }
  }

  private prepare(cardId: number): void {
    this.viewer.prepare(cardId, this.following(cardId));
  }

  /** If Anki's reviewer shows the rated card, or a sibling that the rating buried, the user's next answer would fail. */
  private async refreshReviewer(onScreen: number, rated: CardInfo): Promise<void> {
    const isStale =
      onScreen === rated.cardId ||
      (await this.cards.matches(onScreen, `nid:${rated.note} is:buried`));
    if (isStale) await this.window.refresh();
  }

  /** Two requests: one checks this card and the next, one rates and reads back. */
  private async record(
    request: RateRequest,
    shown: ShownState,
  ): Promise<{ seen: ReadBack<RatingChange>; prefetch?: Prefetch; read: ReadAlong }> {
    const { card_id: cardId, rating } = request;
    let read!: ReadAlong;
    const report = await this.runner.run(
      async () => {
        const [change, prefetch] = await Promise.all([
          this.ratings.plan(cardId, rating, shown),
          request.next ? this.prefetchNext(request) : undefined,
        ]);
        return { summary: `Rate card ${cardId}`, changes: [change], change, prefetch };
      },
      {
        readWithWrite: ({ prefetch }) => {
          read = {
            // After the rating, since over AnkiConnect the day is inferred from the review log.
            today: this.study.today().catch(failureAsValue),
            counts: prefetch && this.decks.dueCounts(prefetch.roots).catch(failureAsValue),
            onScreen: this.window.staleReviewerCard().catch(() => undefined),
          };
        },
      },
    );
    return { seen: report.confirmed(report.plan.change), prefetch: report.plan.prefetch, read };
  }

  private async prefetchNext({ card_id: cardId, ...asked }: RateRequest): Promise<Prefetch> {
    const round = this.rounds.of(cardId);
    const scope = {
      deck: asked.deck_name ?? round?.scope.deck,
      includeNew: asked.include_new ?? round?.scope.includeNew ?? false,
      includeLearning: round?.scope.includeLearning ?? true,
    };
    const continues = round?.isCurrent && round.covers(scope);
    const entry = continues ? round.entries().find((other) => other.cardId !== cardId) : undefined;
    const [tree, card] = await Promise.all([
      this.decks.tree(),
      entry && this.ratings.getStudyable(entry.cardId).catch(failureAsValue),
    ]);

    // The deck may have been renamed. A view goes on sending the name that it began with.
    const isOwnDeck = !asked.deck_name || (asked.version && !tree.find(asked.deck_name));
    if (isOwnDeck) scope.deck = tree.all.find(({ id }) => id === round?.deckId)?.name ?? scope.deck;
    const found = { scope, round, roots: tree.roots(scope.deck) };
    if (!card) return { ...found, upcoming: continues && round.unlisted === 0 ? null : undefined };
    const unchanged =
      !(card instanceof Failure) &&
      (entry?.reps === undefined ? card.queue === CardQueue.review : card.reps === entry.reps) &&
      found.roots.some(({ name }) => isWithin(card.deckName, name));
    return unchanged ? { ...found, upcoming: card } : found;
  }

  private async nextCard(
    { scope, round, upcoming }: Prefetch,
    { card: rated }: ReadBack<RatingChange>,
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
    const fresh = await this.startRound(scope, { limit: 2, offset: 0 });
    const cardIds = fresh.round.cardIds();
    const nextId = cardIds.find((id) => id !== rated.cardId) ?? cardIds[0];
    const [first] = await this.cards.read(nextId ? [nextId] : []);
    return { card: first, counts: fresh.counts };
  }

  /** `unlisted` more cards come after `ids`. */
  private async list(
    ids: number[],
    request: Listing,
    unlisted = 0,
  ): Promise<OutputOf<typeof cardListOutput>> {
    const { page, hasMore } = pageOf(ids, request);
    const infos = await this.cards.read(page);
    const cards = await this.viewer.list(infos, request.include_answer);
    for (const card of infos) this.shownCards.questionShown(card);
    return {
      cards,
      total: ids.length + unlisted,
      returned: cards.length,
      hasMore: hasMore || unlisted > 0,
    };
  }
}
