import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { LostReply } from '@/anki/errors';
import { Failure, failureAsValue } from '@/core/failure';
import { CardReader } from '../cards/card-reader';
import { Desktop } from './desktop';

/** Cheap searches whose hits change with the steps that are most often undone. */
const TRACES = ['added:1', 'rated:1', 'edited:1', 'is:suspended', 'is:buried', '-flag:0'];
const TRACE_WAIT_MS = 1000;
const LOOK_FIRST = 'Look in Anki before you repeat the call, or it undoes a second step.';

interface Undone {
  /** `null` if it is not known. */
  undone: boolean | null;
  step?: string;
  hint?: string;
}

/** Anki's Edit > Undo. */
@Injectable()
export class UndoMenu {
  constructor(
    private readonly anki: AnkiClient,
    private readonly desktop: Desktop,
    private readonly cards: CardReader,
  ) {}

  async undo(): Promise<Undone> {
    await this.desktop.require();
    if (!(await this.desktop.hasOurAddon())) return this.undoAndWatch();
    const { step } = await this.anki.call('engine.undo').catch(doubtIfLost);
    return step === null
      ? { undone: false, hint: 'Anki has nothing to undo.' }
      : { undone: true, step };
  }

  private async undoAndWatch(): Promise<Undone> {
    const traces = (): Promise<number[][]> =>
      Promise.all(TRACES.map((query) => this.cards.find(query)));
    const [before] = await Promise.all([traces(), this.anki.call('guiUndo').catch(doubtIfLost)]);
    const changed = async (): Promise<boolean> => !isDeepStrictEqual(await traces(), before);

    const seen = await this.desktop.comesTrue(changed, TRACE_WAIT_MS).catch(failureAsValue);
    if (seen === true) return { undone: true };
    const hint = `Undo was pressed, but AnkiConnect does not tell whether it did anything. ${LOOK_FIRST}`;
    return { undone: null, hint };
  }
}

function doubtIfLost(error: unknown): never {
  if (!(error instanceof LostReply)) throw error;
  throw new Failure('outcomeUnknown', `Undo may have been pressed. ${error.message}`, LOOK_FIRST);
}
