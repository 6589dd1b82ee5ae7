import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PACKAGE_ROOT } from '@/core/package';
import { TestClient } from './client';
import { scratchHome } from './files';
import { stdioTransport } from './launch';

/** A data folder whose models are the one copy that all tests share. The first to need one downloads it. */
export function homeWithModels() {
  const [home, models] = [scratchHome(), join(PACKAGE_ROOT, '.cache', 'models')];
  mkdirSync(models, { recursive: true });
  symlinkSync(models, join(home, 'models'), 'junction');
  return home;
}

/** A server that matches by meaning, and runs WebAssembly at full speed. */
export async function connectWithMeaning(variables: object) {
  const { NODE_EXTRA_CA_CERTS = '' } = process.env;
  const all = {
    LOG_LEVEL: 'error',
    ANKI_MCP_MATCH_BY_MEANING: 'true',
    NODE_EXTRA_CA_CERTS,
    ...variables,
  };
  const transport = stdioTransport([], all, 'inherit', []);
  return Object.assign(await TestClient.over(transport), { pid: transport.pid! });
}

/** Asks until all the selected notes have been compared by meaning. */
export async function matchByMeaning(client: TestClient, request: object) {
  for (let pauseMs = 200; ; pauseMs = Math.min(pauseMs * 1.5, 3000)) {
    const result = await client.call('matchNotes', request);
    if (result.byMeaning === 1) return result;
    if (result.hint.includes('tries again')) throw new Error(result.hint);
    await sleep(pauseMs);
  }
}

export const idsOf = ({ notes }): number[] => notes.map(({ noteId }) => noteId);
