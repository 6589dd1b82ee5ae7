import { Injectable } from '@nestjs/common';
import { Failure, ignoring } from '@/core/failure';
import { currentJob } from '@/core/job';
import { type ActionName, isV1 } from './actions';
import { Backend, type Location } from './backend';
import { AnkiClient } from './client';

/** Anki can restart with other add-ons between two calls without our noticing. */
const KEPT_MS = 600_000;

interface Listing {
  /** Absent if the add-on is too old to say. */
  names?: ReadonlySet<string>;
  ankiVersion?: string;
}

/** What the Anki at the other end can do. It is asked lazily, and again after a restart. */
@Injectable()
export class Capabilities {
  private readonly kept = new Map<string, { of: Location; until: number; listing: Listing }>();

  constructor(
    private readonly anki: AnkiClient,
    private readonly backend: Backend,
  ) {}

  async has(action: ActionName): Promise<boolean> {
    const { names } = await this.listing(isV1(action) ? 'v1' : 'classic');
    return names?.has(action) ?? !isV1(action);
  }

  /** `what` is a verb and its object. */
  async require(action: ActionName, what: string): Promise<void> {
    if (await this.has(action)) return;
    throw new Failure(
      'unsupported',
      `AnkiConnect has no safe way to ${what}.`,
      'Our add-on has: the user can run "anki-mcp install-addon", and restart Anki.',
    );
  }

  async ankiVersion(): Promise<string | undefined> {
    return (await this.listing('v1')).ankiVersion;
  }

  private async listing(api: 'v1' | 'classic'): Promise<Listing> {
    const job = currentJob();
    const location = await this.backend.locate((message) => job.progress(message));
    const kept = this.kept.get(api);
    if (kept?.of === location && Date.now() < kept.until) return kept.listing;

    const asking = api === 'v1' ? this.describe() : this.reflect();
    const listing = (await asking.catch(ignoring('unsupported'))) ?? {};
    this.kept.set(api, { of: location, until: Date.now() + KEPT_MS, listing });
    return listing;
  }

  private async describe(): Promise<Listing> {
    const { methods, ankiVersion } = await this.anki.call('api.describe');
    const names = methods.filter(({ available }) => available).map(({ name }) => name);
    return { names: new Set(names), ankiVersion };
  }

  private async reflect(): Promise<Listing> {
    const { actions } = await this.anki.call('apiReflect', { scopes: ['actions'] });
    return { names: new Set(actions) };
  }
}
