import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { failureAsValue } from '@/core/failure';
import type { Change, Kind } from './change';

/** AnkiConnect reloads the editors before every other kind of write. */
const LEAVE_EDITORS_ALONE: Kind[] = ['rating', 'sync', 'media'];
/** Too short a time for a person to select a note and type in it. */
const FRESH_MS = 500;
/** Anki does not tell when the editor has saved. */
const SAVING_MS = 250;
const NO_CARD = 1;

/**
 * Keeps what the user is typing in Anki's Browse window during one write over AnkiConnect.
 *
 * The editor saves only after a pause in the typing, and AnkiConnect reloads it before a write, which
 * drops the rest. Deselecting the note makes the editor save, and selecting it again ends the pause.
 */
export class BrowserPause {
  private latest?: { at: number; noteId: Promise<number | undefined> };
  private deselected?: number;

  constructor(private readonly editor: BrowserEditor) {
    this.lookAgain();
  }

  /** Call it while a request is forming, so that the look costs none of its own. */
  lookAgain(): void {
    this.latest = { at: performance.now(), noteId: this.editor.openNote() };
  }

  async saveTyping(changes: Change[]): Promise<void> {
    if (changes.every(({ kind }) => LEAVE_EDITORS_ALONE.includes(kind))) return;
    if (!this.latest || performance.now() - this.latest.at > FRESH_MS) this.lookAgain();
    const noteId = await this.latest?.noteId;
    if (noteId === undefined) return;
    this.deselected = noteId;
    await this.editor.deselect();
    this.latest = undefined;
  }

  async end(): Promise<void> {
    if (this.deselected) await this.editor.reselect(this.deselected).catch(failureAsValue);
  }
}

@Injectable()
export class BrowserEditor {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
  ) {}

  /** The note in the editor, unless our add-on serves us, which saves the editors itself. */
  async openNote(): Promise<number | undefined> {
    const look = async (): Promise<number[]> =>
      (await this.capabilities.has('guiSelectedNotes')) &&
      !(await this.capabilities.has('engine.undo'))
        ? this.anki.call('guiSelectedNotes')
        : [];
    const selected = await look().catch(failureAsValue);
    return Array.isArray(selected) && selected.length === 1 ? selected[0] : undefined;
  }

  /** AnkiConnect clears the selection first, and may then fail to find the card. */
  async deselect(): Promise<void> {
    await this.select(NO_CARD).catch(failureAsValue);
    await sleep(SAVING_MS);
  }

  /** By the first of its cards that the user's search lists, unless they have selected another note. */
  async reselect(noteId: number): Promise<void> {
    for (const card of await this.anki.call('findCards', { query: `nid:${noteId}` })) {
      if ((await this.anki.call('guiSelectedNotes')).length > 0) return;
      await this.select(card);
    }
  }

  private async select(card: number): Promise<unknown> {
    return (await this.capabilities.has('guiSelectCard'))
      ? this.anki.call('guiSelectCard', { card })
      : this.anki.call('guiSelectNote', { note: card });
  }
}
