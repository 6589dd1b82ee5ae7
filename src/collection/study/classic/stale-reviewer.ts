import { Injectable } from '@nestjs/common';
import type { ResultOf } from '@/anki/actions';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import type { CardInfo } from '@/anki/replies';
import { inDecks } from '@/content/search';
import { failureAsValue, Failure } from '@/core/failure';
import { CardReader } from '../../cards/card-reader';
import { DeckReader } from '../../decks/deck-reader';
import { lineageOf } from '../../decks/deck-tree';

export type OnScreen = ResultOf<'guiCurrentCard'>;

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
    private readonly decks: DeckReader,
  ) {}

  async isPossible(): Promise<boolean> {
    if (await this.capabilities.has('engine.getQueue')) return false;
    return this.capabilities.has('guiDeckReview');
  }

  /** Absent if no review is under way, which AnkiConnect reports as an error. */
  async cardOnScreen(): Promise<OnScreen | undefined> {
    const card = await this.anki.call('guiCurrentCard').catch(failureAsValue);
    return card instanceof Failure ? undefined : card;
  }

  /** Starts the review anew if it shows the rated card, or a sibling that the rating buried. */
  async moveOn({ cardId, deckName }: OnScreen, rated: CardInfo): Promise<void> {
    const isStale =
      cardId === rated.cardId || (await this.cards.matches(cardId, `nid:${rated.note} is:buried`));
    if (isStale) await this.anki.call('guiDeckReview', { name: await this.studiedDeck(deckName) });
  }

  /** AnkiConnect does not name it. It is the highest deck above the card with no cards outside `deck:current`. */
  private async studiedDeck(deckOfCard: string): Promise<string> {
    const tree = await this.decks.tree();
    for (const name of lineageOf(deckOfCard).slice(0, -1)) {
      const others = await this.cards.find(`${inDecks(tree.family(name))} -deck:current`);
      if (others.length === 0) return name;
    }
    return deckOfCard;
  }
}
