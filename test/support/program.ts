import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { PACKAGE_ROOT } from '@/core/package';
import { type Era, TestClient } from './client';
import { atEnd, scratchHome } from './files';

export const PROGRAM = join(PACKAGE_ROOT, 'bin', 'anki-mcp.js');

const OWN_VARIABLE =
  /^(ANKI_|ANKICONNECT_|ALLOWED_|TUNNEL_)|^(READ_ONLY|PORT|HOST|LOG_LEVEL|REDIS_URL|BROWSER)$/;

function environment(variables: object) {
  const inherited = Object.entries(process.env).filter(([name]) => !OWN_VARIABLE.test(name));
  return { ...Object.fromEntries(inherited), ANKI_MCP_HOME: scratchHome(), ...variables };
}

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

/** Starts the built program. */
export function launch(args: string[], variables = {}, entry = PROGRAM) {
  const child = spawn(process.execPath, [entry, ...args], { env: environment(variables) });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (output.stdout += chunk));
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  const ended = once(child, 'close').then(([code]) => ({ ...output, code }));
  atEnd(() => (child.kill(), ended));
  /** Waits until it prints this, and gives the pattern's group, or else all of the match. */
  const printed = async (pattern: RegExp) => {
    const match = await until(() => {
      const found = pattern.exec(output.stdout);
      if (!found && child.stdout.closed) throw new Error(`It ended: ${output.stderr}`);
      return found;
    });
    return match.at(-1)!;
  };
  return { child, output, ended, printed, url: () => printed(/http:\/\/127[\d.:]+[\w/]*/) };
}

export const run = (args: string[], variables = {}) => launch(args, variables).ended;

export async function overStdio(args: string[], variables = {}, era?: Era) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [join(PACKAGE_ROOT, 'dist', 'main-stdio.js'), ...args],
    env: environment(variables),
    stderr: 'pipe',
  });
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
