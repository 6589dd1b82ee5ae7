import { Injectable } from '@nestjs/common';
import type { CardInfo } from '@/anki/replies';
import { type CardPage, cardPageOf } from '@/content/card-page';
import { sidesOf } from '@/content/card-sides';
import { existingName } from '@/content/media-names';
import { mediaTypeOf } from '@/content/media-type';
import { Failure, failureAsValue, invalid } from '@/core/failure';
import { CardReader } from '../cards/card-reader';
import { stageOf } from '../cards/card-state';
import type { DueCounts } from '../decks/deck-reader';
import { MediaReader } from '../media/media-reader';
import { buttonsOf, CardViewer, type ListedCard } from './card-viewer';
import { Quiz } from './quiz';
import { Ratings } from './ratings';

/** As base64 this is 720 kB, below what clients take in one result. */
const PART_BYTES = 540_000;
/** Anki sends the whole file for each part. */
const MAX_FILE_BYTES = 10_000_000;

export interface ViewedCard extends CardPage {
  cardId: number;
  deckName: string;
  ord: number;
  queue: keyof DueCounts;
  /** The interval behind each rating. Older add-ons give none. */
  buttons: string[];
  /** The sides as plain text, for the model. */
  front: string;
  back: string;
}

export interface Dealt {
  card?: ViewedCard;
  counts?: DueCounts;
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
    private readonly viewer: CardViewer,
    private readonly media: MediaReader,
  ) {}

  async firstQuestion(deck?: string): Promise<{ counts: DueCounts; card: ListedCard | null }> {
    const { counts, cards } = await this.quiz.start(
      { deck, includeNew: true, includeLearning: true },
      { limit: 1, offset: 0, withAnswer: false },
    );
    return { counts, card: cards[0] ?? null };
  }

  /** Begins with `first` if that can be studied, as after an undo. */
  async start(deck?: string, first?: number): Promise<Dealt> {
    const [{ counts, card }, wanted] = await Promise.all([
      this.firstQuestion(deck),
      first && this.ratings.studyable(first).catch(failureAsValue),
    ]);
    const info =
      wanted && !(wanted instanceof Failure) ? wanted : card && (await this.cards.get(card.cardId));
    return { counts, card: info ? await this.deal(info) : undefined };
  }

  async after(cardId: number): Promise<Dealt> {
    const next = this.quiz.following(cardId);
    return next ? { card: await this.deal(await this.ratings.studyable(next)) } : {};
  }

  async file(name: string, part: number): Promise<FilePart> {
    const bytes = await this.media.bytes(existingName(name));
    if (!bytes) throw new Failure('notFound', `${name} is missing from the collection's media.`);
    if (bytes.length > MAX_FILE_BYTES) throw invalid(`${name} is over a view's limit of 10 MB.`);
    return {
      mimeType: (await mediaTypeOf(bytes, name))?.mime ?? 'application/octet-stream',
      data: bytes.toString('base64', part * PART_BYTES, (part + 1) * PART_BYTES),
      parts: Math.ceil(bytes.length / PART_BYTES),
    };
  }

  private async deal(card: CardInfo): Promise<ViewedCard> {
    const { cardId, deckName, ord } = card;
    const template = await this.viewer.templateForSounds(card);
    const { front, back } = sidesOf(card, template);
    const stage = stageOf(card);
    this.quiz.shown(cardId);
    return {
      ...cardPageOf(card, template),
      cardId,
      deckName,
      ord,
      queue: stage === 'relearning' ? 'learning' : stage,
      buttons: buttonsOf(card),
      front: front.text,
      back: back.text,
    };
  }
}
