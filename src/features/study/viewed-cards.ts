import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import type { CardInfo } from '@/anki/client/actions/replies';
import { Abilities } from '@/anki/ports/abilities';
import { stageOf } from '@/anki/ports/card-state';
import { CardPort } from '@/anki/ports/cards';
import { DeckPort, type DueCounts } from '@/anki/ports/decks';
import { MediaPort } from '@/anki/ports/media';
import { Failure } from '@/core/failure';
import { PACKAGE_ROOT } from '@/core/package';
import { CardReader } from '@/features/rendering/card-reader';
import { out, type OutputOf } from '@/features/schemas';
import type { CardAudio } from '@/text/card-audio';
import { type CardPage, cardPageOf, type TypeIn, typeInOf } from '@/text/card-page';
import { checkMediaName } from '@/text/media-names';
import { mediaTypeOf } from '@/text/media-type';
import { bodyClassOf, playsSound } from '@/text/rendered-card';
import { withMasksNamed } from './card-pictures';
import { type CardVersion, formatVersion, type UnratableReason, versionOf } from './card-version';
import { buttonsOf } from './card-viewer';
import { Quiz } from './quiz';
import { listedCard } from './quiz.schemas';
import { Ratings } from './ratings';

/** As base64 this is 720 kB, below what clients take in one result. */
const PART_BYTES = 540_000;
/** Anki sends the whole file for each part. */
const MAX_FILE_BYTES = 10 * 2 ** 20;

/** Our code for a card's frame, which would take the view's page over 1 MB. No media file has such a name. */
export const FRAME_SCRIPT = '/card-frame.js';

export const reviewInChatOutput = { counts: out.dueCounts, card: listedCard.nullable() };

/** A card with its scripts still to run, and what they need to do as they did on the server. */
export interface ScriptedPage extends CardPage {
  seed: number;
  /** The scripts and style sheets of the media folder that it loads. */
  files: string[];
}

/** Its sides are as the server's sandbox left them, if the card has scripts. */
export interface ViewedCard extends CardPage {
  /** Only if the scripts ended within the sandbox's limits. */
  scripted?: ScriptedPage;
  scriptFailed: boolean;
  typeIn?: TypeIn;
  audio: CardAudio;
  cardId: number;
  /** Sent back with the rating, which is refused if the card has changed. */
  version: string;
  deckName: string;
  bodyClass: string;
  queue: keyof DueCounts;
  /** The next interval for each rating. Empty with older add-ons. */
  buttons: string[];
  /** The deck's audio options. */
  sound: { autoplays: boolean; replaysQuestion: boolean };
  /** The sides as plain text, for the model. */
  front: string;
  back: string;
}

export interface ReviewStart {
  card?: ViewedCard;
  counts: DueCounts;
  /** Where a saved rating can be undone. The server's settings can turn that off. */
  undo: 'here' | 'inAnki' | 'off';
}

/** The current state of a card that the view is showing. */
export interface CardCheck {
  obstacle?: UnratableReason;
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

/** Serves the review view: rendered cards and their media files. */
@Injectable()
export class ViewedCards {
  constructor(
    private readonly quiz: Quiz,
    private readonly ratings: Ratings,
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
    private readonly reader: CardReader,
    private readonly media: MediaPort,
    private readonly abilities: Abilities,
  ) {}

  async firstQuestion(deck?: string): Promise<OutputOf<typeof reviewInChatOutput>> {
    const { counts, cards } = await this.quiz.start({
      deck_name: deck,
      include_new: true,
      include_learning: true,
      include_answer: false,
      limit: 1,
      offset: 0,
    });
    return { counts, card: cards[0] ?? null };
  }

  /** Begins with `first` if that can be studied, as after an undo. */
  async start(deck?: string, first?: number): Promise<ReviewStart> {
    const [{ counts, round }, wanted] = await Promise.all([
      this.quiz.startRound({ deck, includeNew: true, includeLearning: true }),
      first ? this.findStudyable(first) : undefined,
    ]);
    const [card] = wanted ? [wanted] : await this.cards.read(round.cardIds().slice(0, 1));
    const undo = (await this.abilities.has('undo a rating')) ? 'here' : 'inAnki';
    return { counts, undo, card: card && (await this.render(card)) };
  }

  async check(cardId: number, shown?: CardVersion): Promise<CardCheck> {
    const nextId = this.quiz.following(cardId);
    const [{ card, obstacle }, logOf, next] = await Promise.all([
      this.ratings.inspect(cardId, shown),
      this.cards.reviews([cardId]),
      nextId ? this.findStudyable(nextId) : undefined,
    ]);
    const canBeStudied = card && (!obstacle || obstacle === 'edited' || obstacle === 'rescheduled');
    return {
      obstacle,
      lastRating: obstacle === 'rated' ? logOf(cardId).at(-1)?.ease : undefined,
      current: canBeStudied ? await this.render(card) : undefined,
      // The rating may bury a sibling.
      card: next && next.note !== card?.note ? await this.render(next) : undefined,
    };
  }

  async file(name: string, part: number): Promise<FilePart> {
    const bytes =
      name === FRAME_SCRIPT
        ? await readFile(join(PACKAGE_ROOT, 'dist', 'views', FRAME_SCRIPT))
        : await this.media.bytes(checkMediaName(name), MAX_FILE_BYTES);
    if (!bytes) throw new Failure('notFound', `${name} is missing from the collection's media.`);
    return {
      mimeType: (await mediaTypeOf(bytes, name))?.mime ?? 'application/octet-stream',
      data: bytes.toString('base64', part * PART_BYTES, (part + 1) * PART_BYTES),
      parts: Math.ceil(bytes.length / PART_BYTES),
    };
  }

  private async findStudyable(cardId: number): Promise<CardInfo | undefined> {
    const { card, obstacle } = await this.ratings.inspect(cardId);
    return obstacle ? undefined : card;
  }

  private async render(card: CardInfo): Promise<ViewedCard> {
    const { cardId, deckName } = card;
    const [reading, options] = await Promise.all([
      this.reader.read(card),
      playsSound(card) ? this.decks.config({ name: deckName }) : undefined,
    ]);
    const { front, back } = withMasksNamed(card, {
      front: { ...reading.front, media: [] },
      back: { ...reading.back, media: [] },
    });
    const stage = stageOf(card);
    const { pages, seed, files, audio } = reading;
    const typeIn = typeInOf(card);
    return {
      ...cardPageOf(pages ?? card, typeIn),
      scripted: pages && { ...cardPageOf(card, typeIn), seed, files: [...files.keys()] },
      scriptFailed: Boolean(reading.front.problem ?? reading.back.problem),
      typeIn,
      audio,
      cardId,
      version: formatVersion(versionOf(card)),
      deckName,
      bodyClass: bodyClassOf(card),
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
