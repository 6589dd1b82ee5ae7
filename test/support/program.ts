import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PACKAGE_ROOT } from '@/core/package';
import { PROGRAM } from '../../scripts/support/programs';
import { type Era, TestClient } from './client';
import { launch, stdioTransport } from './launch';

export { launch, PROGRAM };

export async function until<T>(look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (let tries = 0; tries < 2400; tries++) {
    const seen = await look();
    if (seen) return seen;
    await sleep(25);
  }
  throw new Error(`It never came true: ${look}`);
}

export function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The ids of the engines that a server has started, from its debug log. */
export const enginePids = (log: string) =>
  [...log.matchAll(/"enginePid":(\d+)/g)].map((m) => Number(m[1]));

export const run = (args: string[], variables = {}) => launch(args, variables).ended;

export async function overStdio(args: string[], variables = {}, era?: Era) {
  const transport = stdioTransport(args, variables, 'pipe');
  const output = { stderr: '' };
  transport.stderr!.on('data', (chunk) => (output.stderr += chunk));
  const client = await TestClient.over(transport, era);
  return { client, output, pid: transport.pid! };
}

export async function overHttp(args: string[], variables = {}, era?: Era) {
  const server = launch(
    ['--port', '0', ...args],
    variables,
    join(PACKAGE_ROOT, 'dist', 'main-http.js'),
  );
  const client = await TestClient.at(await server.url(), era);
  return { client, output: server.output, pid: server.child.pid! };
}

export const TRANSPORTS = { stdio: overStdio, HTTP: overHttp };
