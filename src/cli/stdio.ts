import { serveStdio } from '@/bootstrap';
import type { Config } from '@/config/config';
import { stopRequested } from './stop-signal';

export async function runStdio(config: Config): Promise<void> {
  const stop = stopRequested(config);
  const { app, ended } = await serveStdio(config);
  await Promise.race([stop, ended]);
  await app.close();
}
