import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { Failure } from '@/core/failure';
import { currentJob } from '@/core/job';

const LOOK_EVERY_MS = 50;

export function noWindow(): Failure {
  return new Failure(
    'unsupported',
    "This tool works in desktop Anki's window, and the collection is served without one.",
    'The user can open Anki, and restart the server with --backend desktop.',
  );
}

/** What all work in Anki's window needs. */
@Injectable()
export class Desktop {
  constructor(private readonly capabilities: Capabilities) {}

  async require(): Promise<void> {
    if (!(await this.capabilities.has('guiBrowse'))) throw noWindow();
  }

  hasOurAddon(): Promise<boolean> {
    return this.capabilities.has('engine.undo');
  }

  /** AnkiConnect answers before the window has acted, so an effect has to be waited for. */
  async comesTrue(look: () => Promise<boolean>, withinMs = 5000): Promise<boolean> {
    const deadline = performance.now() + withinMs;
    for (;;) {
      const isLastLook = performance.now() > deadline;
      if (await look()) return true;
      if (isLastLook) return false;
      await sleep(LOOK_EVERY_MS, undefined, { signal: currentJob().signal });
    }
  }
}
