import { Injectable } from '@nestjs/common';
import { LostReply } from '@/anki/client/errors';
import { type UndoPressed, WindowPort } from '@/anki/ports/window';
import { Failure } from '@/core/failure';

const LOOK_FIRST = 'Look in Anki before you repeat the call, or it undoes a second step.';

/** Anki's Edit > Undo. */
@Injectable()
export class UndoMenu {
  constructor(private readonly window: WindowPort) {}

  async undo(): Promise<UndoPressed & { hint?: string }> {
    await this.window.require();
    const pressed = await this.window.undo().catch((error: unknown) => {
      if (!(error instanceof LostReply)) throw error;
      throw new Failure(
        'outcomeUnknown',
        `Undo may have been pressed. ${error.message}`,
        LOOK_FIRST,
      );
    });
    if (pressed.undone) return pressed;
    const unknown = `Undo was pressed, but AnkiConnect does not tell whether it did anything. ${LOOK_FIRST}`;
    return { ...pressed, hint: pressed.undone === null ? unknown : 'Anki has nothing to undo.' };
  }
}
