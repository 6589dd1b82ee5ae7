import { startEngine } from '@/anki/backends/engine-process';
import type { Config } from '@/config/config';
import { print, tell } from './output';
import { stopRequested } from './stop-signal';

/** The engine alone, for any AnkiConnect client. */
export async function engine(config: Config, classic = false): Promise<number> {
  const { port, apiKey: key, engineCollection } = config;
  const running = await startEngine(config, { port, key, classic, onProgress: tell });
  const stop = stopRequested(config).then(() => true);
  print(`The engine serves ${engineCollection.file} at ${running.url}`);

  const asked = await Promise.race([stop, running.exited]);
  await running.stop();
  return asked ? 0 : 1;
}
