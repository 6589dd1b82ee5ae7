import { hashPassphrase } from '@/remote/auth/passphrase';
import { serveTunnel } from '@/bootstrap';
import { loadConfig } from '@/config/config';
import { log } from '@/core/log';
import { startRelay } from '@/remote/relay/relay';
import { RelayAccount } from '@/remote/tunnel/relay-account';
import { Tunnel } from '@/remote/tunnel/tunnel';
import { atEnd, scratchFolder } from '../../support/files';
import { until } from '../../support/program';
import { approveDevice, FormBrowser, type Login } from './browser';

log.level = 'error';

const PASSPHRASE = 'a passphrase for tests';
const hashed = hashPassphrase(PASSPHRASE);
let serial = 0;

/** The real relay in this process. */
export async function relayHere(variables = {}) {
  const relay = await startRelay(
    loadConfig({}, { PORT: '0', ANKI_MCP_HOME: scratchFolder(), ...variables }),
  );
  atEnd(() => relay.close());
  const addAccount = async () => {
    const { id, name } = await relay.site.accounts.add(`user${serial++}`, await hashed);
    return { login: { name, passphrase: PASSPHRASE }, address: relay.site.addressOf(id) };
  };
  return { ...relay, addAccount };
}

/** A computer that has signed in at the relay. */
export async function signedIn(relay: string, login: Login, variables = {}) {
  const config = loadConfig({ tunnel: relay, home: scratchFolder() }, variables);
  const account = new RelayAccount(config, config.tunnel!);
  let approval;
  await account.signIn((_code, url) => (approval = approveDevice(new FormBrowser(), url, login)));
  await approval;
  return { config, account };
}

/** The real tunnel in this process. `ended` gives the reason why it stopped. */
export async function tunnelHere({ config, account }: Awaited<ReturnType<typeof signedIn>>) {
  const app = await serveTunnel(config);
  const seen = { ups: 0, downs: [] as string[] };
  const events = {
    signIn: () => Promise.reject(new Error('It asked for a sign-in')),
    up: () => seen.ups++,
    down: (reason) => seen.downs.push(reason),
  };
  const stopping = new AbortController();
  const running = app.get(Tunnel).run(account, events, stopping.signal);
  const ended = running.catch((error) => error.message);
  const stop = () => (stopping.abort(), ended);
  atEnd(() => stop().then(() => app.close()));
  await Promise.race([running, until(() => seen.ups)]);
  return { seen, ended, stop };
}
