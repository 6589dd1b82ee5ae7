import { type Config, ConfigError } from '@/config/config';
import { messageOf } from '@/core/failure';
import { log } from '@/core/log';
import { CredentialsFile } from '@/remote/tunnel/credentials';
import { RelayAccount } from '@/remote/tunnel/relay-account';
import { print, tell } from './output';

export function relayAccount(config: Config): RelayAccount {
  if (config.tunnel) return new RelayAccount(config, config.tunnel);
  throw new ConfigError(
    'Name your relay, as in --tunnel wss://relay.example.com, or set TUNNEL_SERVER_URL.',
  );
}

export async function login(config: Config, signal?: AbortSignal): Promise<void> {
  const account = relayAccount(config);
  const name = await account.signIn((code, url) => {
    print(`To sign in, open ${url}`, `and check that it shows the code ${code}`);
    openBrowser(config, url).catch((error) => log.debug(`No browser: ${messageOf(error)}`));
  }, signal);
  print(`Signed in at ${account.relay}${name ? ` as ${name}` : ''}.`);
}

/** Signs out of the named relay, or of all relays if none is named. */
export async function logout(config: Config): Promise<number> {
  const signedIn = await CredentialsFile.relaysIn(config.home);
  const relays = signedIn.filter((relay) => relay === (config.tunnel ?? relay));
  if (relays.length === 0) print('This computer is not signed in.');
  let exitCode = 0;
  for (const relay of relays) {
    try {
      await new RelayAccount(config, relay).signOut();
      print(`Signed out of ${relay}.`);
    } catch (error) {
      tell(`${messageOf(error)} The sign-in at ${relay} is forgotten here, but not revoked.`);
      exitCode = 1;
    }
  }
  return exitCode;
}

/** Does nothing in a service or a pipe, or where a text browser would take over the terminal. */
async function openBrowser({ environment }: Config, url: string): Promise<void> {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = environment;
  const hasDesktop = process.platform !== 'linux' || DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME;
  if (!BROWSER && !(hasDesktop && process.stdout.isTTY)) return;
  const { default: open } = await import('open');
  (await open(new URL(url).href)).on('error', (error) => log.debug(error.message));
}
