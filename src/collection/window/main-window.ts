import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { DeckReader } from '../decks/deck-reader';
import { Desktop } from './desktop';

/** AnkiConnect passes through the overview, which Anki draws late. No action can draw the card again. */
const OVERDRAWN =
  'If Anki shows the deck\'s overview and not the card, the user can press S twice there, or run "anki-mcp install-addon".';

/** Moves between the screens of Anki's main window. */
@Injectable()
export class MainWindow {
  constructor(
    private readonly anki: AnkiClient,
    private readonly desktop: Desktop,
    private readonly decks: DeckReader,
  ) {}

  async showDeckList(): Promise<object> {
    await this.desktop.require();
    await this.anki.call('guiDeckBrowser');
    return {};
  }

  async showOverview(deck: string): Promise<{ deckName: string }> {
    return { deckName: await this.open('guiDeckOverview', deck) };
  }

  async startReview(deck: string): Promise<{ inReview: boolean; hint?: string }> {
    const name = await this.open('guiDeckReview', deck);
    if (!(await this.anki.call('guiReviewActive'))) {
      return { inReview: false, hint: `"${name}" has nothing to study now.` };
    }
    return { inReview: true, hint: (await this.desktop.hasOurAddon()) ? undefined : OVERDRAWN };
  }

  private async open(screen: 'guiDeckOverview' | 'guiDeckReview', deck: string): Promise<string> {
    await this.desktop.require();
    const tree = await this.decks.tree();
    const { name } = tree.get(deck);
    if (!(await this.anki.call(screen, { name }))) throw tree.notFound(name);
    return name;
  }
}
