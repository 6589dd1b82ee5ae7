import { type ChildProcess, execFileSync } from 'node:child_process';
import { on, once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@/core/package';

export const PROGRAM = join(PACKAGE_ROOT, 'bin', 'anki-mcp.js');

const PORTS_PER_PROCESS = 100;
let portsTried = 0;

/** Through Node, since on Windows `npm` is a batch file that needs a shell. */
export function npm(cwd: string, ...args: string[]): string {
  const cli = process.env.npm_execpath;
  if (!cli) throw new Error('Start this script with npm run.');
  return execFileSync(
    process.execPath,
    [cli, ...args, '--no-audit', '--no-fund', '--loglevel=error'],
    {
      cwd,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
}

/** Installs packages that must not be dependencies in a folder of `.cache`, and gives its `node_modules`. */
export function installApart(name: string, ...packages: string[]): string {
  const folder = join(PACKAGE_ROOT, '.cache', name);
  npm(PACKAGE_ROOT, 'install', '--prefix', folder, ...packages);
  return join(folder, 'node_modules');
}

/** The address that a server prints once it listens. */
export async function addressOf({ stdout, spawnargs }: ChildProcess): Promise<string> {
  for await (const [text] of stdout ? on(stdout, 'data', { close: ['close'] }) : []) {
    const url = /(?:MCP at|listens at|connector:)\s+(http:[^\s,]+)/.exec(String(text))?.[1];
    if (url) return url;
  }
  throw new Error(`${spawnargs.join(' ')} did not start`);
}

export async function stop(child: ChildProcess): Promise<void> {
  if (child.exitCode === null && child.signalCode === null && child.kill())
    await once(child, 'exit');
}

/**
 * A free port for the caller to listen on later. It is below 32768, since from there up the system may
 * give it away meanwhile. The process id picks a block of ports, so that two processes seldom meet.
 */
export async function freePort(): Promise<number> {
  const first = 11_000 + (process.pid % 200) * PORTS_PER_PROCESS;
  for (let tries = 0; tries < PORTS_PER_PROCESS; tries++) {
    const port = first + (portsTried++ % PORTS_PER_PROCESS);
    const server = createServer().listen(port, '127.0.0.1');
    if (!(await once(server, 'listening').catch(() => false))) continue;
    await once(server.close(), 'close');
    return port;
  }
  throw new Error(`None of the ${PORTS_PER_PROCESS} ports from ${first} is free.`);
}

/** A process's resident memory. */
export function megabytesOf(pid: number | null | undefined): number {
  const [command, args, unit] =
    process.platform === 'win32'
      ? ['powershell', ['-Command', `(Get-Process -Id ${pid}).WorkingSet64`], 1024 ** 2]
      : ['ps', ['-o', 'rss=', '-p', String(pid)], 1024];
  return Math.round(Number(execFileSync(command, args)) / unit);
}
