import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { ResultOf } from '@/anki/client/actions';
import { AnkiClient } from '@/anki/client/client';
import { LostReply } from '@/anki/client/errors';
import { CardPort } from '@/anki/ports/cards';
import type { MediaFile } from '@/anki/ports/media';
import { WindowPort } from '@/anki/ports/window';
import { Failure, failureAsValue } from '@/core/failure';
import type { OutputOf } from '@/features/schemas';
import { buttonsOf, CardViewer } from '@/features/study/card-viewer';

type OnScreen = ResultOf<'guiCurrentCard'>;

export const currentCardOutput = {
  inReview: z.boolean(),
  cardInfo: z
    .object({
      cardId: z.number(),
      question: z.string(),
      answer: z.string().optional(),
      deckName: z.string(),
      modelName: z.string(),
      buttons: z.array(z.number()),
      nextReviews: z.array(z.string()),
    })
    .optional(),
};
type CurrentCard = OutputOf<typeof currentCardOutput> & { attachments?: MediaFile[] };

/** The review that the user has under way in Anki's main window. */
@Injectable()
export class Reviewer {
  constructor(
    private readonly anki: AnkiClient,
    private readonly window: WindowPort,
    private readonly cards: CardPort,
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

  async showSide(side: 'guiShowQuestion' | 'guiShowAnswer'): Promise<{ inReview: boolean }> {
    await this.window.require();
    return { inReview: await this.anki.call(side) };
  }

  /** Never reveals the answer itself, so a repeated call cannot rate the next card unseen. */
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
    const logged = this.window.waitUntil(async () => (await logLength()) > before);
    if ((await logged.catch(failureAsValue)) === true) return { cardId };
    throw new Failure(
      'outcomeUnknown',
      `The rating was sent, but no review of card ${cardId} is known to be logged.`,
      'Call guiCurrentCard to see where the review stands.',
    );
  }

  private async onScreen(): Promise<OnScreen | undefined> {
    await this.window.require();
    const [inReview, card] = await Promise.all([
      this.anki.call('guiReviewActive'),
      this.anki.call('guiCurrentCard').catch(failureAsValue),
    ]);
    if (!inReview) return undefined;
    if (card instanceof Failure) throw card;
    return card;
  }
}
