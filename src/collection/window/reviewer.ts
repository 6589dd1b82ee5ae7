import { Injectable } from '@nestjs/common';
import type { ResultOf } from '@/anki/actions';
import { AnkiClient } from '@/anki/client';
import { LostReply } from '@/anki/errors';
import { Failure, failureAsValue } from '@/core/failure';
import { CardReader } from '../cards/card-reader';
import type { MediaFile } from '../media/media-reader';
import { buttonsOf, CardViewer } from '../study/card-viewer';
import { Desktop } from './desktop';

type OnScreen = ResultOf<'guiCurrentCard'>;

interface CurrentCard {
  inReview: boolean;
  cardInfo?: OnScreen & { question: string; answer?: string; deckName: string; modelName: string };
  attachments?: MediaFile[];
}

/** The review that the user has under way in Anki's main window. */
@Injectable()
export class Reviewer {
  constructor(
    private readonly anki: AnkiClient,
    private readonly desktop: Desktop,
    private readonly cards: CardReader,
    private readonly viewer: CardViewer,
  ) {}

  async currentCard(withAnswer: boolean): Promise<CurrentCard> {
    const shown = await this.onScreen();
    if (!shown) return { inReview: false };

    const { card, attachments } = await this.viewer.present(shown.cardId, withAnswer);
    const { front: question, back: answer, deckName, modelName } = card;
    const nextReviews = buttonsOf(shown);
    const cardInfo = { ...shown, question, answer, deckName, modelName, nextReviews };
    return { inReview: true, cardInfo, attachments };
  }

  async turnTo(side: 'guiShowQuestion' | 'guiShowAnswer'): Promise<{ inReview: boolean }> {
    await this.desktop.require();
    return { inReview: await this.anki.call(side) };
  }

  /** It never turns the card itself, so a repeated call cannot rate the next card unseen. */
  async answer(rating: number): Promise<{ cardId: number }> {
    const shown = await this.onScreen();
    if (!shown) throw new Failure('conflict', 'No review is under way in Anki.');
    const { cardId } = shown;
    const logLength = async (): Promise<number> =>
      (await this.cards.reviews([cardId]))(cardId).length;

    const before = await logLength();
    const accepted = await this.anki.call('guiAnswerCard', { ease: rating }).catch(failureAsValue);
    if (accepted instanceof Failure && !(accepted instanceof LostReply)) throw accepted;
    if (!accepted) {
      throw new Failure(
        'conflict',
        `Anki is not showing the answer of card ${cardId}.`,
        'Call guiShowAnswer first.',
      );
    }
    const logged = this.desktop.comesTrue(async () => (await logLength()) > before);
    if ((await logged.catch(failureAsValue)) === true) return { cardId };
    throw new Failure(
      'outcomeUnknown',
      `The rating was sent, but no review of card ${cardId} is known to be logged.`,
      'Call guiCurrentCard to see where the review stands.',
    );
  }

  private async onScreen(): Promise<OnScreen | undefined> {
    await this.desktop.require();
    const [inReview, card] = await Promise.all([
      this.anki.call('guiReviewActive'),
      this.anki.call('guiCurrentCard').catch(failureAsValue),
    ]);
    if (!inReview) return undefined;
    if (card instanceof Failure) throw card;
    return card;
  }
}
