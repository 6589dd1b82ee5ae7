import type { Config } from '@/config/config';
import type { Backend, Location } from '../client/backend';
import { answersAt } from '../client/wire';

/** Anki can restart with our add-on between two calls, and no request fails to tell us. */
const LOOK_AGAIN_MS = 60_000;

export class DesktopBackend implements Backend {
  private location?: Promise<Location>;
  private chosenAt = 0;

  constructor(private readonly config: Pick<Config, 'desktopUrls' | 'apiKey'>) {}

  locate(): Promise<Location> {
    if (!this.location || Date.now() - this.chosenAt > LOOK_AGAIN_MS) {
      this.chosenAt = Date.now();
      const last = this.location;
      this.location = this.choose().then(async (found) =>
        last && (await last).url === found.url ? last : found,
      );
    }
    return this.location;
  }

  async answers(): Promise<boolean> {
    return answersAt((await this.locate()).url);
  }

  forget(): void {
    this.location = undefined;
  }

  stop(): Promise<void> {
    return Promise.resolve();
  }

  /** The last address is taken on trust: a request to it will say what is wrong. */
  private async choose(): Promise<Location> {
    const { desktopUrls, apiKey } = this.config;
    for (const url of desktopUrls) {
      if (url === desktopUrls.at(-1) || (await answersAt(url))) {
        return { kind: 'desktop', url, key: apiKey };
      }
    }
    throw new Error('No address for desktop Anki is configured.');
  }
}
