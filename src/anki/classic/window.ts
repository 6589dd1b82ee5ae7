import { isDeepStrictEqual } from 'node:util';
import { Failure, failureAsValue } from '@/core/failure';
import { type EditorPause, type UndoPressed, WindowPort } from '../ports/window';
import { BrowserPause } from './browser-pause';

/** Cheap searches whose hits change with the steps that are most often undone. */
const TRACES = ['added:1', 'rated:1', 'edited:1', 'is:suspended', 'is:buried', '-flag:0'];
const TRACE_WAIT_MS = 1000;

export class ClassicWindow extends WindowPort {
  async pauseEditor(): Promise<EditorPause | undefined> {
    return (await this.capabilities.has('guiSelectedNotes'))
      ? new BrowserPause(this.anki, this)
      : undefined;
  }

  /** AnkiConnect rates a card without telling the reviewer. It reports an error if no review is under way. */
  async staleReviewerCard(): Promise<number | undefined> {
    if (!(await this.capabilities.has('guiCurrentCard'))) return undefined;
    const card = await this.anki.call('guiCurrentCard').catch(failureAsValue);
    return card instanceof Failure ? undefined : card.cardId;
  }

  /** AnkiConnect passes through the overview, which Anki draws late. No action can draw the card again. */
  reviewHint(): Promise<string> {
    return Promise.resolve(
      "If Anki shows the deck's overview and not the card, the user can press S twice there.",
    );
  }

  async selectCard(card: number): Promise<unknown> {
    return (await this.capabilities.has('guiSelectCard'))
      ? this.anki.call('guiSelectCard', { card })
      : this.anki.call('guiSelectNote', { note: card });
  }

  /** AnkiConnect does not tell whether it did anything, so this watches the collection. */
  async undo(): Promise<UndoPressed> {
    const traces = (): Promise<number[][]> =>
      Promise.all(TRACES.map((query) => this.ports.cards.find(query)));
    const [before] = await Promise.all([traces(), this.anki.call('guiUndo')]);
    const changed = async (): Promise<boolean> => !isDeepStrictEqual(await traces(), before);
    const seen = await this.waitUntil(changed, TRACE_WAIT_MS).catch(failureAsValue);
    return { undone: seen === true || null };
  }
}
