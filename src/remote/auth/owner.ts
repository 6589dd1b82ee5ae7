import { join } from 'node:path';
import type { Config } from '@/config/config';
import { isLoopback } from '@/config/loopback';
import { Accounts } from './accounts';
import { OAuthServer } from './oauth-server';
import { hashPassphrase, matches, newPassphrase } from './passphrase';
import { openStore } from './store/open-store';
import type { Store } from './store/store';

const NAME = 'owner';

/** OAuth for a server of one's own, which has one account. */
export class OwnerSignIn {
  private constructor(
    private readonly store: Store,
    private readonly accountId: string,
    readonly oauth: OAuthServer,
    /** Set only on the start that generated the passphrase. */
    readonly generatedPassphrase?: string,
  ) {}

  static async open(config: Config, url: string): Promise<OwnerSignIn> {
    const store = await openStore(join(config.home, 'oauth', 'oauth.db'));
    const accounts = new Accounts(store);
    const known = await accounts.named(NAME);
    const passphrase = config.passphrase ?? newPassphrase();
    const { id } = known ?? (await accounts.add(NAME, await hashPassphrase(passphrase)));
    if (known && config.passphrase && !(await matches(passphrase, known.passphrase))) {
      await accounts.reset(NAME, await hashPassphrase(passphrase));
    }

    const addresses = originsOf(url).flatMap((origin) => [origin, `${origin}/`, `${origin}/mcp`]);
    const oauth = await OAuthServer.create({
      url,
      config,
      store,
      accounts,
      owner: NAME,
      addressOf: () => `${url}/mcp`,
      accountAt: (address) => (addresses.includes(address) ? id : undefined),
    });
    const isGenerated = !known && !config.passphrase;
    return new OwnerSignIn(store, id, oauth, isGenerated ? passphrase : undefined);
  }

  isAuthorized(token: string | undefined): Promise<boolean> {
    return this.oauth.isAuthorized(token, this.accountId);
  }

  /** A Nest lifecycle hook. */
  onApplicationShutdown(): void {
    this.store.close();
  }
}

function originsOf(url: string): string[] {
  const { hostname } = new URL(url);
  return isLoopback(hostname) ? [url, url.replace(hostname, 'localhost')] : [url];
}
