import { Inject, Injectable } from '@nestjs/common';
import { z } from 'zod';
import { CONFIG, type Config } from '@/config/config';
import { INSTALL_ADDON } from '@/core/advice';
import type { ReadOnlyMode } from '@/core/effect';
import { failureAsValue, ignoring } from '@/core/failure';
import { currentJob } from '@/core/job';
import { VERSION } from '@/core/package';
import type { ActionName } from './client/actions';
import { Backend, type Location } from './client/backend';
import { Capabilities } from './client/capabilities';
import { AnkiClient } from './client/client';

/** The features that differ between backends, each with the action that shows it is supported. */
const FEATURES: [string, ActionName][] = [
  ['add and edit notes', 'findModelsByName'],
  ['rate cards', 'answerCards'],
  ["follow Anki's card order under every deck option", 'engine.getQueue'],
  ['rename decks, build filtered decks and change note types', 'engine.setFilteredDeck'],
  ['turn FSRS on and optimise it', 'engine.optimizeFsrs'],
  ['undo a rating', 'engine.undoRating'],
];

/** Listed only where Anki has a window. */
const DESKTOP_FEATURES: [string, ActionName][] = [
  ["show things in Anki's window", 'guiBrowse'],
  ["make each write one step in Anki's Edit > Undo", 'engine.undo'],
];

const HINTS = {
  sample:
    "This is a sample collection, not the user's own. For theirs, open Anki and restart the server.",
  addon: `Our add-on can do what AnkiConnect cannot. ${INSTALL_ADDON}`,
};

const MODES: Record<ReadOnlyMode, string> = {
  off: 'read and write',
  on: 'read-only (studying allowed)',
  strict: 'read-only (strict)',
};

export const statusSchema = z.object({
  connected: z.boolean(),
  backend: z.string(),
  /** The collection's file, or desktop Anki's address. */
  location: z.string().optional(),
  mode: z.string(),
  versions: z.object({
    server: z.string(),
    anki: z.string().optional(),
    ankiConnectApi: z.number().optional(),
  }),
  profile: z.string().optional(),
  can: z.array(z.string()),
  cannot: z.array(z.string()),
  problem: z.string().optional(),
});
export type AnkiStatus = z.output<typeof statusSchema> & { hint?: string };

@Injectable()
export class Status {
  constructor(
    private readonly anki: AnkiClient,
    private readonly backend: Backend,
    private readonly capabilities: Capabilities,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** Does not throw if Anki is unreachable: the status reports the problem. */
  async check(): Promise<AnkiStatus> {
    const job = currentJob();
    const status: AnkiStatus = {
      connected: false,
      backend: this.config.backend,
      mode: MODES[this.config.readOnly],
      versions: { server: VERSION },
      can: [],
      cannot: [],
    };
    try {
      const { kind, file, url } = await this.backend.locate((message) => job.progress(message));
      Object.assign(status, { backend: kind, location: file ?? url });
      return { ...status, ...(await this.ask(kind)) };
    } catch (error) {
      const { message, hint } = failureAsValue(error);
      return { ...status, problem: message, hint };
    }
  }

  private async ask(kind: Location['kind']): Promise<Partial<AnkiStatus>> {
    const [ankiConnectApi, profile, hasWindow] = await Promise.all([
      this.anki.call('version'),
      this.anki.call('getActiveProfile').catch(ignoring('unsupported')),
      this.capabilities.has('guiBrowse'),
      // Fails if no collection is open, which the calls above do not detect.
      this.anki.call('deckNamesAndIds'),
    ]);
    const asked = hasWindow ? [...FEATURES, ...DESKTOP_FEATURES] : FEATURES;
    const [anki, ...has] = await Promise.all([
      this.capabilities.ankiVersion(),
      ...asked.map(([, action]) => this.capabilities.has(action)),
    ]);
    const features = asked.map(([feature]) => feature);
    const lacksAddon = !(await this.capabilities.hasEngine()) && hasWindow;
    return {
      connected: true,
      versions: { server: VERSION, anki, ankiConnectApi },
      profile,
      can: features.filter((_, index) => has[index]),
      cannot: features.filter((_, index) => !has[index]),
      hint: kind === 'sample' ? HINTS.sample : lacksAddon ? HINTS.addon : undefined,
    };
  }
}
