import { serveStdio } from '@/bootstrap';
import type { Config } from '@/config/config';
import { StdioTransport } from '@/mcp/transports/stdio.transport';
import { stopRequested } from './stop-signal';

export async function runStdio(config: Config): Promise<void> {
  const stop = stopRequested(config);
  const transport = new StdioTransport();
  const app = await serveStdio(config, transport);
  await Promise.race([stop, transport.ended]);
  await app.close();
}
