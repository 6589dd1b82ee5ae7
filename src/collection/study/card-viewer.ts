import { Injectable } from '@nestjs/common';
import { withoutIsolates } from '@/anki/isolates';
import type { CardInfo, NoteType } from '@/anki/replies';
import { playsSound, type Sides, sidesOf } from '@/content/card-sides';
import { ignoring } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { stageOf } from '../cards/card-state';
import { type MediaFile, MediaReader } from '../media/media-reader';
import { NoteTypeReader } from '../note-types/note-type-reader';
import { NoteReader } from '../notes/note-reader';
import { fieldTexts, ShownTexts } from '../shown-texts';
import { ShownCards } from './shown-cards';

const REMEMBERED_CARDS = 50;
const MAX_FILES = 10;

interface Shown {
  cardId: number;
  front: string;
  back?: string;
  deckName: string;
  modelName: string;
}

export interface ListedCard extends Shown {
  due: number;
  interval: number;
  factor: number;
  hasMedia?: boolean;
}

interface PresentedCard {
  card: Shown & {
    tags: string[];
    currentInterval: number;
    easeFactor: number;
    reviews: number;
    lapses: number;
    cardType: ReturnType<typeof stageOf>;
    noteId: number;
  };
  buttons: string[];
  attachments: MediaFile[];
}

/** Shows cards as Anki renders them. Nothing of the answer is given until it is asked for. */
@Injectable()
export class CardViewer {
  /** What recent cards needed, so that showing one again takes a single request. */
  private readonly recent = new Map<number, { source: string; sides: Sides; noteId: number }>();

  constructor(
    private readonly cards: CardReader,
    private readonly notes: NoteReader,
    private readonly types: NoteTypeReader,
    private readonly media: MediaReader,
    private readonly shownCards: ShownCards,
    private readonly shownTexts: ShownTexts,
  ) {}

  async list(card: CardInfo, withAnswer = false): Promise<ListedCard> {
    const sides = await this.sides(card);
    const { due, interval, factor } = card;
    const hasMedia = mediaOn(sides, withAnswer).length > 0 || undefined;
    return { ...shown(card, sides, withAnswer), due, interval, factor, hasMedia };
  }

  async present(cardId: number, withAnswer: boolean): Promise<PresentedCard> {
    const known = this.recent.get(cardId);
    const [card, earlyNotes, earlyFiles] = await Promise.all([
      this.cards.get(cardId),
      this.notes.read(known ? [known.noteId] : []),
      this.files(known ? mediaOn(known.sides, withAnswer) : []),
    ]);
    const [sides, note] = await Promise.all([
      this.sides(card),
      earlyNotes.get(card.note) ?? this.notes.get(card.note),
    ]);
    if (withAnswer) this.shownCards.answerShown(card);
    else this.shownCards.questionShown(card);
    const names = mediaOn(sides, withAnswer);
    if (names.length > MAX_FILES)
      currentJob().warn(`Only the first ${MAX_FILES} files are attached.`);

    return {
      card: {
        ...shown(card, sides, withAnswer),
        tags: note.tags,
        currentInterval: card.interval,
        easeFactor: card.factor,
        reviews: card.reps,
        lapses: card.lapses,
        cardType: stageOf(card),
        noteId: card.note,
      },
      buttons: buttonsOf(card),
      attachments: sides === known?.sides ? earlyFiles : await this.files(names),
    };
  }

  /** Only a card's template can name its sounds, so a silent card costs no request. */
  async templateForSounds(card: CardInfo): Promise<NoteType['templates'][number] | undefined> {
    if (!playsSound(card)) return undefined;
    const type = await this.types.get(card.modelName).catch(ignoring('unsupported'));
    return type?.templates[type.isCloze ? 0 : card.ord];
  }

  private files(names: string[]): Promise<MediaFile[]> {
    return Promise.all(names.slice(0, MAX_FILES).map((name) => this.media.read(name)));
  }

  private async sides(card: CardInfo): Promise<Sides> {
    this.shownTexts.rememberIfNew(fieldTexts({ noteId: card.note, fields: card.fields }));
    const source = JSON.stringify([card.question, card.answer, card.fields]);
    const known = this.recent.get(card.cardId);
    if (known?.source === source) return known.sides;

    const sides = sidesOf(card, await this.templateForSounds(card));
    this.recent.set(card.cardId, { source, sides, noteId: card.note });
    const [oldest] = this.recent.keys();
    if (oldest !== undefined && this.recent.size > REMEMBERED_CARDS) this.recent.delete(oldest);
    return sides;
  }
}

export function buttonsOf({ nextReviews = [] }: Pick<CardInfo, 'nextReviews'>): string[] {
  return nextReviews.map(withoutIsolates);
}

function shown(
  { cardId, deckName, modelName }: CardInfo,
  sides: Sides,
  withAnswer: boolean,
): Shown {
  const back = withAnswer ? sides.back.text : undefined;
  return { cardId, front: sides.front.text, back, deckName, modelName };
}

function mediaOn({ front, back }: Sides, withAnswer: boolean): string[] {
  // The answer's files go first, since the question's have been seen and room is limited.
  return withAnswer ? unique([...back.media, ...front.media]) : front.media;
}
