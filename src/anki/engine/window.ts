import { type UndoPressed, WindowPort } from '../ports/window';

/** Our add-on saves the editors and refreshes the reviewer by itself. */
export class EngineWindow extends WindowPort {
  async pauseEditor(): Promise<undefined> {}

  async staleReviewerCard(): Promise<undefined> {}

  async reviewHint(): Promise<undefined> {}

  selectCard(card: number): Promise<unknown> {
    return this.anki.call('guiSelectCard', { card });
  }

  async undo(): Promise<UndoPressed> {
    const { step } = await this.anki.call('engine.undo');
    return { undone: step !== null, step: step ?? undefined };
  }
}
