import { Inject, Injectable } from '@nestjs/common';
import type { ActionName } from '@/anki/actions';
import { Backend, type Location } from '@/anki/backend';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { CONFIG, type Config } from '@/config/config';
import type { ReadOnlyMode } from '@/core/effect';
import { failureAsValue, ignoring } from '@/core/failure';
import { currentJob } from '@/core/job';
import { VERSION } from '@/core/package';

/** What differs between backends, in a user's words, and the action that tells. */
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
  addon: 'Our add-on can do what AnkiConnect cannot: the user can run "anki-mcp install-addon".',
};

const MODES: Record<ReadOnlyMode, string> = {
  off: 'read and write',
  on: 'read-only (studying allowed)',
  strict: 'read-only (strict)',
};

export interface AnkiStatus {
  connected: boolean;
  backend: Location['kind'] | Config['backend'];
  /** The collection's file, or desktop Anki's address. */
  location?: string;
  mode: string;
  versions: { server: string; anki?: string; ankiConnectApi?: number };
  profile?: string;
  can: string[];
  cannot: string[];
  problem?: string;
  hint?: string;
}

@Injectable()
export class Status {
  constructor(
    private readonly anki: AnkiClient,
    private readonly backend: Backend,
    private readonly capabilities: Capabilities,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** Anki being out of reach is an answer here, not a failure. */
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
      // The add-on answers with no collection open, too.
      this.anki.call('deckNamesAndIds'),
    ]);
    const asked = hasWindow ? [...FEATURES, ...DESKTOP_FEATURES] : FEATURES;
    const [anki, ...has] = await Promise.all([
      this.capabilities.ankiVersion(),
      ...asked.map(([, action]) => this.capabilities.has(action)),
    ]);
    const features = asked.map(([feature]) => feature);
    const lacksAddon = hasWindow && !(await this.capabilities.has('engine.undo'));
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
