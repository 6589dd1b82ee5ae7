import { setTimeout as sleep } from 'node:timers/promises';
import { advice, COLLECTION_SETTING } from '@/core/advice';
import { Failure } from '@/core/failure';
import { currentJob } from '@/core/job';
import { Port } from './port';

const LOOK_EVERY_MS = 50;

export function noWindow(): Failure {
  return new Failure(
    'unsupported',
    "This tool works in desktop Anki's window, and the collection is served without one.",
    `The user can open Anki, and ${advice('restart the server with --backend desktop', `clear ${COLLECTION_SETTING}`)}.`,
  );
}

/** Keeps what the user is typing in Anki's editor, for the length of one write. */
export interface EditorPause {
  /** Asks what is selected. Call it beside other calls, so that it shares their request. */
  refreshSelection(): void;
  saveTyping(): Promise<void>;
  end(): Promise<void>;
}

export interface UndoPressed {
  /** `null` if it is not known. */
  undone: boolean | null;
  step?: string;
}

/** Desktop Anki's windows. */
export abstract class WindowPort extends Port {
  /** Nothing if the backend sees to it. */
  abstract pauseEditor(): Promise<EditorPause | undefined>;
  /** The card in Anki's reviewer, if a rating of ours would leave it there. */
  abstract staleReviewerCard(): Promise<number | undefined>;
  /** What the user may have to do once a review was started. */
  abstract reviewHint(): Promise<string | undefined>;

  abstract selectCard(card: number): Promise<unknown>;
  /** Anki's Edit > Undo. */
  abstract undo(): Promise<UndoPressed>;

  async require(): Promise<void> {
    if (!(await this.capabilities.has('guiBrowse'))) throw noWindow();
  }

  /** `guiDeckReview` cannot serve, since Anki then draws the deck's overview over the card. */
  refresh(): Promise<unknown> {
    return this.anki.call('replaceTags', { notes: [], tag_to_replace: '', replace_with_tag: '' });
  }

  /** AnkiConnect answers before the window has acted, so an effect has to be waited for. */
  async waitUntil(look: () => Promise<boolean>, withinMs = 5000): Promise<boolean> {
    const deadline = performance.now() + withinMs;
    for (;;) {
      const isLastLook = performance.now() > deadline;
      if (await look()) return true;
      if (isLastLook) return false;
      await sleep(LOOK_EVERY_MS, undefined, { signal: currentJob().signal });
    }
  }
}
