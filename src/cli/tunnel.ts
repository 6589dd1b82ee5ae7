import { serveTunnel } from '@/bootstrap';
import type { Config } from '@/config/config';
import { Tunnel, type TunnelEvents } from '@/remote/tunnel/tunnel';
import { describeStatus, statusOf } from './doctor';
import { login, relayAccount } from './login';
import { print, tell } from './output';
import { stopRequested } from './stop-signal';

export async function runTunnel(config: Config): Promise<void> {
  const account = relayAccount(config);
  const stop = new AbortController();
  const stopped = stopRequested(config).then(() => stop.abort());
  const app = await serveTunnel(config);

  let known: string | undefined;
  const events: TunnelEvents = {
    signIn: () => login(config, stop.signal),
    up: (address) => {
      if (address === known) return tell('The tunnel is up again.');
      known = address;
      print('The tunnel is up. Add this address to your chat app as a connector:', `  ${address}`);
    },
    down: (reason, waitMs) =>
      tell(`No tunnel: ${reason.replace(/\.$/, '')}. Next try in ${Math.ceil(waitMs / 1000)} s.`),
  };
  const run = async (): Promise<void> => {
    print('anki-mcp serves MCP through a tunnel', ...describeStatus(await statusOf(app)), '');
    await app.get(Tunnel).run(account, events, stop.signal);
  };
  await Promise.race([stopped, run()]).finally(() => app.close());
}
