import { tunnelUrlOf } from '@/remote/auth/site';
import type { Config } from '@/config/config';
import { counted } from '@/core/numbers';
import { startRelay } from '@/remote/relay/relay';
import { print } from './output';
import { stopRequested } from './stop-signal';

export async function runRelay(config: Config): Promise<void> {
  const stop = stopRequested(config);
  const relay = await startRelay(config);
  const { length } = await relay.site.accounts.list();
  print(
    `The relay listens at ${relay.url}, and has ${counted(length, 'account')}.`,
    '  Add one             anki-mcp relay accounts add NAME',
    `  Connect a computer  anki-mcp --tunnel ${tunnelUrlOf(relay.site)}`,
  );
  await stop;
  await relay.close();
}
