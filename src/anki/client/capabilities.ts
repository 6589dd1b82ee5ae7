import { Injectable } from '@nestjs/common';
import { INSTALL_ADDON } from '@/core/advice';
import { Failure, ignoring } from '@/core/failure';
import { currentJob } from '@/core/job';
import { type ActionName, isV1 } from './actions';
import { Backend, type Location } from './backend';
import { AnkiClient } from './client';

/** Anki can restart with other add-ons between two calls without our noticing. */
const KEPT_MS = 600_000;

/** The version of the `engine.*` methods that this server speaks. */
const ENGINE_PROTOCOL = 2;

interface Listing {
  /** Absent if the add-on is too old to say. */
  names?: ReadonlySet<string>;
  ankiVersion?: string;
  engineProtocol?: number;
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

  /** Whether our engine answers, headless or as the add-on. An add-on of another version is refused. */
  async hasEngine(): Promise<boolean> {
    const { names, engineProtocol } = await this.listing('v1');
    if (engineProtocol === ENGINE_PROTOCOL) return true;
    if (!names?.has('engine.getCards')) return false;
    this.kept.clear();
    throw new Failure(
      'unsupported',
      'The anki-mcp add-on in Anki is from another version of this server.',
      `Installing it again updates it. ${INSTALL_ADDON}`,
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
    const { methods, ...versions } = await this.anki.call('api.describe');
    const names = methods.filter(({ available }) => available).map(({ name }) => name);
    return { names: new Set(names), ...versions };
  }

  private async reflect(): Promise<Listing> {
    const { actions } = await this.anki.call('apiReflect', { scopes: ['actions'] });
    return { names: new Set(actions) };
  }
}
