import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { CardInfo } from '@/anki/client/actions/replies';
import { withoutIsolates } from '@/anki/client/isolates';
import { stageOf } from '@/anki/ports/card-state';
import { CardPort } from '@/anki/ports/cards';
import { type MediaFile, MediaPort } from '@/anki/ports/media';
import { NotePort } from '@/anki/ports/notes';
import { fieldTexts, ShownTexts } from '@/changes/shown-texts';
import { Failure } from '@/core/failure';
import { currentJob, outsideJob } from '@/core/job';
import { setNewest, unique } from '@/core/lists';
import { CardReader } from '@/features/rendering/card-reader';
import { type Question, type Reading, warnOfProblems } from '@/features/rendering/reading';
import type { OutputOf } from '@/features/schemas';
import { mediaIn, type Side, type Sides, withOpened } from '@/text/card-sides';
import { isScripted } from '@/text/rendered-card';
import { CardPictures, withMasksNamed } from './card-pictures';
import type { ListedCard, presentCardOutput, shownCard } from './quiz.schemas';
import { ShownCards } from './shown-cards';

const REMEMBERED_CARDS = 50;
const MAX_FILES = 10;
const UNREAD = { text: '[not read yet: present_card shows this card]', media: [] };

type PresentedCard = OutputOf<typeof presentCardOutput> & { attachments: MediaFile[] };

/** Shows cards as Anki renders them. Nothing of the answer is given until it is asked for. */
@Injectable()
export class CardViewer {
  /** What recent cards needed, so that showing one again takes a single request. */
  private readonly recent = new Map<number, { sides: Sides; card: CardInfo }>();

  constructor(
    private readonly cards: CardPort,
    private readonly notes: NotePort,
    private readonly media: MediaPort,
    private readonly reader: CardReader,
    private readonly pictures: CardPictures,
    private readonly shownCards: ShownCards,
    private readonly shownTexts: ShownTexts,
  ) {}

  async list(cards: CardInfo[], withAnswer = false): Promise<ListedCard[]> {
    const readings = await this.reader.list(cards, readsAnswer(cards, withAnswer));
    return cards.map((card, index) => {
      const reading = readings[index];
      const sides = reading
        ? this.sides(card, reading, withAnswer)
        : { front: UNREAD, back: UNREAD };
      const { due, interval, factor } = card;
      const hasMedia = mediaOn(sides, withAnswer).length > 0 || undefined;
      return { ...toShownCard(card, sides, withAnswer), due, interval, factor, hasMedia };
    });
  }

  /** `open` names closed panels of the card. */
  async present(cardId: number, withAnswer: boolean, open: string[] = []): Promise<PresentedCard> {
    const known = this.recent.get(cardId);
    const expected = known ? mediaOn(known.sides, withAnswer) : [];
    const [card, prefetchedNotes, prefetchedFiles] = await Promise.all([
      this.cards.get(cardId),
      this.notes.read(known ? [known.card.note] : []),
      this.files(expected),
    ]);
    const [reading, note] = await Promise.all([
      readsAnswer([card], withAnswer) ? this.reader.read(card) : this.reader.question(card),
      prefetchedNotes.get(card.note) ?? this.notes.get(card.note),
    ]);
    const sides = this.sides(card, reading, withAnswer, open);
    if (withAnswer) this.shownCards.answerShown(card);
    else this.shownCards.questionShown(card);
    const names = mediaOn(sides, withAnswer);
    if (names.length > MAX_FILES)
      currentJob().warn(`Only the first ${MAX_FILES} files are attached.`);
    const files = isDeepStrictEqual(names, expected) ? prefetchedFiles : await this.files(names);

    return {
      card: {
        ...toShownCard(card, sides, withAnswer),
        tags: note.tags,
        currentInterval: card.interval,
        easeFactor: card.factor,
        reviews: card.reps,
        lapses: card.lapses,
        cardType: stageOf(card),
        noteId: card.note,
      },
      buttons: buttonsOf(card),
      attachments: await this.pictures.masked(card, files, withAnswer),
    };
  }

  /**
   * Runs the scripts of a card's answer, and of the card after it, while the user thinks. That is no
   * part of the call, and whatever goes wrong is met again when the card is shown.
   */
  prepare(cardId: number, nextId?: number): void {
    const { card } = this.recent.get(cardId) ?? {};
    if (!card || !isScripted(card)) return;
    outsideJob(async () => {
      await this.reader.read(card);
      for (const next of await this.cards.read(nextId ? [nextId] : []))
        await this.reader.read(next);
    }).catch(() => undefined);
  }

  private files(names: string[]): Promise<MediaFile[]> {
    return Promise.all(names.slice(0, MAX_FILES).map((name) => this.media.read(name)));
  }

  private sides(
    card: CardInfo,
    reading: Question | Reading,
    withAnswer: boolean,
    open: string[] = [],
  ): Sides {
    this.shownTexts.rememberIfNew(fieldTexts({ noteId: card.note, fields: card.fields }));
    const { front } = reading;
    const back = 'back' in reading ? reading.back : { text: '', panels: [] };
    warnOfProblems(front, withAnswer ? back : undefined);
    const wanted = panelsNamed(open, withAnswer ? [front, back] : [front]);
    const shown = (side: Side): Sides['front'] => {
      const opened = withOpened(side, (name) => wanted.includes(name));
      return { text: opened.text, media: mediaIn(opened) };
    };
    const sides = withMasksNamed(card, { front: shown(front), back: shown(back) });

    setNewest(this.recent, card.cardId, { sides, card }, REMEMBERED_CARDS);
    return sides;
  }
}

/** An answer without scripts costs little, and tells which files to fetch along with it later. */
function readsAnswer(cards: CardInfo[], withAnswer: boolean): boolean {
  return withAnswer || !cards.some(isScripted);
}

function panelsNamed(given: string[], sides: Side[]): string[] {
  const names = unique(sides.flatMap(({ panels }) => panels.map(({ name }) => name)));
  return given.map((wanted) => {
    const name = names.find((other) => other.toLowerCase() === wanted.trim().toLowerCase());
    if (name) return name;
    const known = names.length > 0 ? `It has: ${names.join(', ')}.` : 'It has none.';
    throw new Failure(
      'notFound',
      `This side of the card has no closed panel "${wanted}". ${known}`,
      sides.length > 1 ? 'Give a name from [closed: …].' : "The back's panels need show_answer.",
    );
  });
}

export function buttonsOf({ nextReviews = [] }: Pick<CardInfo, 'nextReviews'>): string[] {
  return nextReviews.map(withoutIsolates);
}

function toShownCard(
  { cardId, deckName, modelName }: CardInfo,
  sides: Sides,
  withAnswer: boolean,
): OutputOf<typeof shownCard> {
  const back = withAnswer ? sides.back.text : undefined;
  return { cardId, front: sides.front.text, back, deckName, modelName };
}

function mediaOn({ front, back }: Sides, withAnswer: boolean): string[] {
  // The answer's files go first, since the question's have been seen and room is limited.
  return withAnswer ? unique([...back.media, ...front.media]) : front.media;
}
