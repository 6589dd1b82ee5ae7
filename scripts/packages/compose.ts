// No Docker engine is at hand, so each service of compose.yaml runs here, with the tarball that the image installs.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { PACKAGE_ROOT } from '@/core/package';
import { overHttp } from '../support/client';
import { addressOf, freePort, stop } from '../support/programs';
import { scratchFolder, scratchHome } from '../support/scratch';
import { tryOut } from './trial';

interface Service {
  command: string[];
  environment?: Record<string, string>;
}

const read = (name: string): string => readFileSync(join(PACKAGE_ROOT, name), 'utf8');

export async function tryCompose(program: string): Promise<void> {
  const { services } = parse(read('compose.yaml')) as {
    services: Record<'anki' | 'relay' | 'redis', Service>;
  };
  const [, ...healthCheck] = JSON.parse(
    /^HEALTHCHECK .*CMD (.+)/m.exec(read('Dockerfile'))?.[1] ?? '',
  ) as string[];
  const [token, redisPort] = ['a-token-for-this-trial-alone', String(await freePort())];
  const given: Record<string, string> = {
    ANKI_MCP_AUTH_TOKEN: token,
    RELAY_PUBLIC_URL: 'https://relay.example.com',
  };
  const running: ChildProcess[] = [];

  const start = async ({
    command,
    environment = {},
  }: Service): Promise<{ url: string; env: NodeJS.ProcessEnv }> => {
    const values = Object.entries(environment).map(([name, value]): [string, string] => [
      name,
      value
        .replace(/\$\{(\w+).*\}/, (_, key: string) => given[key] ?? '')
        .replace('redis:6379', `127.0.0.1:${redisPort}`),
    ]);
    const env = {
      ...process.env,
      ...Object.fromEntries(values),
      ANKI_MCP_HOME: scratchHome(),
      PORT: String(await freePort()),
    };
    const child = spawn(process.execPath, [program, ...command], {
      env,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    running.unshift(child);
    const url = await addressOf(child);
    execFileSync(process.execPath, healthCheck, { env });
    return { url, env };
  };

  try {
    const [redis = '', ...options] = services.redis.command;
    running.push(
      spawn(redis, [...options, '--bind', '127.0.0.1', '--port', redisPort], {
        cwd: scratchFolder(),
        stdio: 'ignore',
      }),
    );
    await tryOut(await overHttp((await start(services.anki)).url, { token }));

    const { env } = await start(services.relay);
    const accounts = (...args: string[]): string =>
      execFileSync(process.execPath, [program, 'relay', 'accounts', ...args], {
        env,
        encoding: 'utf8',
        stdio: 'pipe',
      });
    accounts('add', 'trial');
    assert.match(accounts('list'), /trial/);
  } finally {
    for (const child of running) await stop(child);
  }
}
