import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client/client';
import { DeckPort } from '@/anki/ports/decks';
import { WindowPort } from '@/anki/ports/window';

/** Moves between the screens of Anki's main window. */
@Injectable()
export class MainWindow {
  constructor(
    private readonly anki: AnkiClient,
    private readonly window: WindowPort,
    private readonly decks: DeckPort,
  ) {}

  async showDeckList(): Promise<object> {
    await this.window.require();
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
    return { inReview: true, hint: await this.window.reviewHint() };
  }

  private async open(screen: 'guiDeckOverview' | 'guiDeckReview', deck: string): Promise<string> {
    await this.window.require();
    const tree = await this.decks.tree();
    const { name } = tree.get(deck);
    if (!(await this.anki.call(screen, { name }))) throw tree.notFound(name);
    return name;
  }
}
