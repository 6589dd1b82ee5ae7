import { setTimeout as sleep } from 'node:timers/promises';
import { failureAsValue } from '@/core/failure';
import type { AnkiClient } from '../client/client';
import type { EditorPause, WindowPort } from '../ports/window';

/** Too short a time for a person to select a note and type in it. */
const FRESH_MS = 500;
/** Anki does not tell when the editor has saved. */
const SAVING_MS = 250;
const NO_CARD = 1;

/**
 * The Browse window's editor saves only after a pause in the typing, and AnkiConnect reloads it before a
 * write, which drops the rest. Deselecting the note makes the editor save, and it is selected again at the end.
 */
export class BrowserPause implements EditorPause {
  private latest?: { at: number; selected: Promise<number[]> };
  private deselected?: number;

  constructor(
    private readonly anki: AnkiClient,
    private readonly window: WindowPort,
  ) {
    this.refreshSelection();
  }

  refreshSelection(): void {
    const selected = this.anki.call('guiSelectedNotes').catch(() => []);
    this.latest = { at: performance.now(), selected };
  }

  async saveTyping(): Promise<void> {
    if (!this.latest || performance.now() - this.latest.at > FRESH_MS) this.refreshSelection();
    const selected = await this.latest?.selected;
    if (selected?.length !== 1) return;
    this.deselected = selected[0];
    // AnkiConnect clears the selection first, and may then fail to find the card.
    await this.window.selectCard(NO_CARD).catch(failureAsValue);
    await sleep(SAVING_MS);
    this.latest = undefined;
  }

  /** Selects the first of the note's cards that the user's search lists, unless they have selected another note. */
  async end(): Promise<void> {
    if (!this.deselected) return;
    for (const card of await this.anki.call('findCards', { query: `nid:${this.deselected}` })) {
      if ((await this.anki.call('guiSelectedNotes')).length > 0) return;
      await this.window.selectCard(card);
    }
  }
}
