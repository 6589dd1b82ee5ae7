import { tunnelUrlOf } from '@/auth/site';
import type { Config } from '@/config/config';
import { startRelay } from '@/relay/relay';
import { print } from './output';
import { stopRequested } from './stop-signal';

export async function runRelay(config: Config): Promise<void> {
  const stop = stopRequested(config);
  const relay = await startRelay(config);
  const { length } = await relay.site.accounts.list();
  print(
    `The relay listens at ${relay.url}, and has ${length} account${length === 1 ? '' : 's'}.`,
    '  Add one             anki-mcp relay accounts add NAME',
    `  Connect a computer  anki-mcp --tunnel ${tunnelUrlOf(relay.site)}`,
  );
  await stop;
  await relay.close();
}
