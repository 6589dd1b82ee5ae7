import { Accounts } from '@/remote/auth/accounts';
import { OAuthServer } from '@/remote/auth/oauth-server';
import type { Site } from '@/remote/auth/site';
import type { Store } from '@/remote/auth/store/store';
import type { Config } from '@/config/config';
import { checkSignInAddress } from '@/config/exposure';
import { httpUrl, Listener } from '@/remote/http/listener';
import { Directory } from './directory';
import { openRelayStore } from './relay-store';
import { ACCOUNT_PATH, pathOf, relayRoutes } from './routes';
import { TunnelRouter } from './tunnel-router';

export interface Relay {
  site: Site;
  oauth: OAuthServer;
  /** Where it listens, which behind a proxy is not the site's address. */
  url: string;
  close(): Promise<void>;
}

export async function startRelay(config: Config): Promise<Relay> {
  checkSignInAddress(config);
  const store = await openRelayStore(config);
  const listener = await Listener.open(config);
  const site = relaySite(config, store, config.publicUrl ?? listener.url);
  const oauth = await OAuthServer.create(site);
  const directory = new Directory(store);
  if (store.localAddress) {
    const { address, port } = listener.address;
    const host = ['0.0.0.0', '::'].includes(address) ? store.localAddress : address;
    await directory.announce(config.nodeUrl ?? httpUrl(host, port), config.heartbeatSeconds);
  }

  const router = new TunnelRouter(site, oauth, directory);
  listener.serve(relayRoutes(site, oauth, router), config);
  listener.server.on('upgrade', (...args) => void router.upgrade(...args));
  return {
    site,
    oauth,
    url: listener.url,
    close: async () => {
      await directory.close();
      await router.close();
      listener.close();
      store.close();
    },
  };
}

function relaySite(config: Config, store: Store, url: string): Site {
  return {
    url,
    config,
    store,
    accounts: new Accounts(store),
    tunnelClientId: config.tunnelClientId,
    addressOf: (accountId) => url + pathOf(accountId),
    accountAt: (address) =>
      address.startsWith(url) ? ACCOUNT_PATH.exec(address.slice(url.length))?.[1] : undefined,
  };
}
