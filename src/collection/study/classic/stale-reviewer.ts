import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import type { CardInfo } from '@/anki/replies';
import { Failure, failureAsValue } from '@/core/failure';
import { CardReader } from '../../cards/card-reader';

/**
 * AnkiConnect rates a card without telling Anki's reviewer. If the reviewer shows that card, the
 * user's next answer ends in an error box. Our own add-on refreshes the reviewer by itself.
 */
@Injectable()
export class StaleReviewer {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly cards: CardReader,
  ) {}

  async isPossible(): Promise<boolean> {
    if (await this.capabilities.has('engine.getQueue')) return false;
    return this.capabilities.has('guiCurrentCard');
  }

  /** Absent if no review is under way, which AnkiConnect reports as an error. */
  async cardOnScreen(): Promise<number | undefined> {
    const card = await this.anki.call('guiCurrentCard').catch(failureAsValue);
    return card instanceof Failure ? undefined : card.cardId;
  }

  /**
   * Refreshes Anki if it shows the rated card, or a sibling that the rating buried.
   * `guiDeckReview` cannot serve, since Anki then draws the deck's overview over the card.
   */
  async moveOn(onScreen: number, rated: CardInfo): Promise<void> {
    const isStale =
      onScreen === rated.cardId ||
      (await this.cards.matches(onScreen, `nid:${rated.note} is:buried`));
    if (isStale)
      await this.anki.call('replaceTags', { notes: [], tag_to_replace: '', replace_with_tag: '' });
  }
}
