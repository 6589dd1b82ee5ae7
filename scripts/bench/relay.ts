// Measures what the relay adds to a call, and its memory with many tunnels.
import { type ChildProcess, spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startEngine } from '@/anki/backends/engine-process';
import { loadConfig } from '@/config/config';
import { CredentialsFile } from '@/remote/tunnel/credentials';
import { overHttp } from '../support/client';
import { addressOf, megabytesOf, PROGRAM, stop } from '../support/programs';
import { scratchHome } from '../support/scratch';
import { median, printHead, printRow } from '../support/table';
import { holdTunnel, type User, usersOf } from './relay-users';

const { values: flags } = parseArgs({
  options: {
    calls: { type: 'string', default: '1000' },
    tunnels: { type: 'string', default: '1000' },
    'hold-seconds': { type: 'string', default: '60' },
  },
});

const PAUSED_CALLS = 20;
const PAUSE_MS = 1200;

const home = scratchHome();
const children: ChildProcess[] = [];

/** Starts the built program, and gives the address that it prints. */
async function launch(...args: string[]): Promise<{ pid: number; url: string }> {
  const child = spawn(process.execPath, [PROGRAM, ...args], {
    env: { ANKI_MCP_HOME: home, LOG_LEVEL: 'warn' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  children.push(child);
  return { pid: child.pid ?? 0, url: await addressOf(child) };
}

/** Gives a function that times one call of the official client. */
async function caller(url: string, pin?: string, token = ''): Promise<() => Promise<number>> {
  const client = await overHttp(url, { pin, token });
  return async () => {
    const started = performance.now();
    const { isError } = await client.callTool({ name: 'listDecks', arguments: {} });
    if (isError) throw new Error(`A call to ${url} failed`);
    return performance.now() - started;
  };
}

/** The two routes take turns, so that machine load affects both alike. */
async function compare(directUrl: string, user: User): Promise<void> {
  printHead('Calls', 'Direct ms', 'Relayed ms', 'Added ms');
  for (const [name, pin, calls, pause] of [
    ['2025 client', undefined, Number(flags.calls), 0],
    ['2026 client', '2026-07-28', Number(flags.calls), 0],
    ['2026 client, after a pause', '2026-07-28', PAUSED_CALLS, PAUSE_MS],
  ] as const) {
    const ways = [await caller(directUrl, pin), await caller(user.address, pin, user.appToken)];
    const times = ways.map((): number[] => []);
    for (let call = -200; call < calls; call++) {
      for (const [index, way] of ways.entries()) {
        if (call >= 0 && pause) await sleep(pause);
        const ms = await way();
        if (call >= 0) times[index]?.push(ms);
      }
    }
    const [direct = 0, relayed = 0] = times.map(median);
    const figures = [direct, relayed, relayed - direct].map((ms) => ms.toFixed(1));
    printRow([name, ...figures]);
  }
}

/** Every tunnel carries a call at the start, and another after some heartbeats. */
async function crowd(relay: { pid: number; url: string }, users: User[]): Promise<void> {
  const megabytes = (): number => megabytesOf(relay.pid);
  const before = megabytes();
  let most = before;
  const watch = setInterval(() => (most = Math.max(most, megabytes())), 500);
  const checks = [];
  for (const user of users) checks.push(await holdTunnel(relay.url, user));
  for (const check of checks) await check();
  await sleep(Number(flags['hold-seconds']) * 1000);
  for (const check of checks) await check();
  clearInterval(watch);
  console.log(
    `\nRelay memory: ${before} MB before, at most ${most} MB with ${users.length} tunnels`,
  );
}

async function main(): Promise<void> {
  const collection = join(home, 'collection.anki2');
  const config = loadConfig({ collection, home });
  const engine = await startEngine(config, { port: 0, onProgress: console.error });
  try {
    const relay = await launch('relay', '--port', '0');
    const [user, ...others] = await usersOf(home, relay.url, 1 + Number(flags.tunnels));
    if (!user) throw new Error('--tunnels must be a number');
    const tunnelUrl = relay.url.replace('http', 'ws');
    const tokens = { accessToken: user.tunnelToken, refreshToken: '', renewAt: 2 * Date.now() };
    await new CredentialsFile(home, tunnelUrl).write(tokens);
    await launch('--tunnel', tunnelUrl, '-a', engine.url);
    await compare((await launch('--port', '0', '-a', engine.url)).url, user);
    await crowd(relay, others);
  } finally {
    await Promise.all([engine.stop(), ...children.map(stop)]);
  }
  // The clients would go on trying to reconnect.
  process.exit();
}

void main();
