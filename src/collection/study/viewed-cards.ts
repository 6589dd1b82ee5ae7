import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import type { CardInfo } from '@/anki/replies';
import { type CardPage, cardPageOf } from '@/content/card-page';
import { playsSound, sidesOf } from '@/content/card-sides';
import { existingName } from '@/content/media-names';
import { mediaTypeOf } from '@/content/media-type';
import { Failure } from '@/core/failure';
import { CardReader } from '../cards/card-reader';
import { stageOf } from '../cards/card-state';
import { DeckReader, type DueCounts } from '../decks/deck-reader';
import { MediaReader } from '../media/media-reader';
import { buttonsOf, CardViewer, type ListedCard } from './card-viewer';
import { type CardVersion, formatVersion, type Obstacle, versionOf } from './card-version';
import { Quiz } from './quiz';
import { Ratings } from './ratings';

/** As base64 this is 720 kB, below what clients take in one result. */
const PART_BYTES = 540_000;
/** Anki sends the whole file for each part. */
const MAX_FILE_BYTES = 10 * 2 ** 20;

const ALL_KINDS = { includeNew: true, includeLearning: true };

export interface ViewedCard extends CardPage {
  cardId: number;
  /** A rating names it, so that it is refused if the card has changed. */
  version: string;
  deckName: string;
  ord: number;
  queue: keyof DueCounts;
  /** The interval behind each rating. Older add-ons give none. */
  buttons: string[];
  /** The deck's audio options. */
  sound: { autoplays: boolean; replaysQuestion: boolean };
  /** The sides as plain text, for the model. */
  front: string;
  back: string;
}

export interface Dealt {
  card?: ViewedCard;
  counts: DueCounts;
  /** Where a saved rating can be undone. The server's settings can turn that off. */
  undo: 'here' | 'inAnki' | 'off';
}

/** What has become of a card that the view holds. */
export interface Checked {
  obstacle?: Obstacle;
  /** With the obstacle `rated`: the latest rating in Anki's log. */
  lastRating?: number;
  /** The card as it is now, if it can still be studied. */
  current?: ViewedCard;
  /** The card that would come after it. */
  card?: ViewedCard;
}

export interface FilePart {
  mimeType: string;
  /** Base64. The parts can be joined as they are. */
  data: string;
  parts: number;
}

/** A quiz for the review view: whole cards, and their files. */
@Injectable()
export class ViewedCards {
  constructor(
    private readonly quiz: Quiz,
    private readonly ratings: Ratings,
    private readonly cards: CardReader,
    private readonly decks: DeckReader,
    private readonly viewer: CardViewer,
    private readonly media: MediaReader,
    private readonly capabilities: Capabilities,
  ) {}

  async firstQuestion(deck?: string): Promise<{ counts: DueCounts; card: ListedCard | null }> {
    const { counts, cards } = await this.quiz.start(
      { deck, ...ALL_KINDS },
      { limit: 1, offset: 0, withAnswer: false },
    );
    return { counts, card: cards[0] ?? null };
  }

  /** Begins with `first` if that can be studied, as after an undo. */
  async start(deck?: string, first?: number): Promise<Dealt> {
    const [{ counts, cardIds }, wanted] = await Promise.all([
      this.quiz.startRound({ deck, ...ALL_KINDS }),
      first ? this.studyable(first) : undefined,
    ]);
    const [card] = wanted ? [wanted] : await this.cards.read(cardIds.slice(0, 1));
    const undo = (await this.capabilities.has('engine.undoRating')) ? 'here' : 'inAnki';
    return { counts, undo, card: card && (await this.deal(card)) };
  }

  async check(cardId: number, shown?: CardVersion): Promise<Checked> {
    const nextId = this.quiz.following(cardId);
    const [{ card, obstacle }, logOf, next] = await Promise.all([
      this.ratings.inspect(cardId, shown),
      this.cards.reviews([cardId]),
      nextId ? this.studyable(nextId) : undefined,
    ]);
    const canBeStudied = card && (!obstacle || obstacle === 'edited' || obstacle === 'rescheduled');
    return {
      obstacle,
      lastRating: obstacle === 'rated' ? logOf(cardId).at(-1)?.ease : undefined,
      current: canBeStudied ? await this.deal(card) : undefined,
      // The rating may bury a sibling.
      card: next && next.note !== card?.note ? await this.deal(next) : undefined,
    };
  }

  async file(name: string, part: number): Promise<FilePart> {
    const bytes = await this.media.bytes(existingName(name), MAX_FILE_BYTES);
    if (!bytes) throw new Failure('notFound', `${name} is missing from the collection's media.`);
    return {
      mimeType: (await mediaTypeOf(bytes, name))?.mime ?? 'application/octet-stream',
      data: bytes.toString('base64', part * PART_BYTES, (part + 1) * PART_BYTES),
      parts: Math.ceil(bytes.length / PART_BYTES),
    };
  }

  private async studyable(cardId: number): Promise<CardInfo | undefined> {
    const { card, obstacle } = await this.ratings.inspect(cardId);
    return obstacle ? undefined : card;
  }

  private async deal(card: CardInfo): Promise<ViewedCard> {
    const { cardId, deckName, ord } = card;
    const [template, options] = await Promise.all([
      this.viewer.templateForSounds(card),
      playsSound(card) ? this.decks.config({ name: deckName }) : undefined,
    ]);
    const { front, back } = sidesOf(card, template);
    const stage = stageOf(card);
    return {
      ...cardPageOf(card, template),
      cardId,
      version: formatVersion(versionOf(card)),
      deckName,
      ord,
      queue: stage === 'relearning' ? 'learning' : stage,
      buttons: buttonsOf(card),
      sound: {
        autoplays: options?.autoplay !== false,
        replaysQuestion: options?.replayq !== false,
      },
      front: front.text,
      back: back.text,
    };
  }
}
